//! OpenEXR, whose channels may have any names: height maps and masks often have just one.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2};

use super::header::Header;
use crate::handlers::texture::error::{cut_short, damaged};
use crate::handlers::texture::image::{Image, Sample};
use crate::handlers::texture::limits::check_size;
use crate::import::{ImportError, SourceReader};

/// What is taken from a file: the first layer that is not deep.
struct Layout {
    header: exr::meta::header::Header,
    /// Red, green, blue and alpha, as far as they exist. A lone colour channel stands as red.
    names: [Option<Text>; 4],
}

impl Layout {
    fn read(reader: &mut dyn SourceReader) -> Result<Self, ImportError> {
        let headers = MetaData::read_from_buffered(reader, false).map_err(failed)?.headers;
        let header = headers.into_iter().find(|header| !header.deep).ok_or_else(|| unsupported("deep samples"))?;
        let all = || header.channels.list.iter().map(|channel| &channel.name);
        // Renderers put a layer's name in front, as in `diffuse.R`.
        let ending = |letter: &str| {
            all()
                .filter(|name| name.to_string().rsplit('.').next() == Some(letter))
                .min_by_key(|name| name.bytes().len())
        };
        let mut names = ["R", "G", "B", "A"].map(|letter| ending(letter).cloned());
        if names[..3].iter().flatten().count() < 2 {
            let grey = ending("Y").or_else(|| all().find(|&name| Some(name) != names[3].as_ref())).cloned();
            names = [grey.or_else(|| names[3].take()), None, None, names[3].take()];
        }
        Ok(Self { header, names })
    }

    fn size(&self) -> (u32, u32) {
        sides(self.header.shared_attributes.display_window.size)
    }

    /// As an [`Image`] counts them.
    fn channels(&self) -> u8 {
        let [_, green, blue, alpha] = self.names.each_ref().map(Option::is_some);
        (if green || blue { 3 } else { 1 }) + u8::from(alpha)
    }
}

fn sides(size: Vec2<usize>) -> (u32, u32) {
    [size.0, size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX)).into()
}

pub fn header(reader: &mut dyn SourceReader) -> Result<Header, ImportError> {
    reader.rewind()?;
    let layout = Layout::read(reader)?;
    let (width, height) = layout.size();
    Ok(Header { width, height, channels: layout.channels(), bits: 32 })
}

/// The display window. What the data window leaves out of it is black.
pub fn decode(bytes: &[u8]) -> Result<Image, ImportError> {
    let layout = Layout::read(&mut Cursor::new(bytes))?;
    let ((width, height), channels, header) = (layout.size(), usize::from(layout.channels()), &layout.header);
    for (width, height) in [(width, height), sides(header.layer_size)] {
        check_size(width, height, 1)?;
    }
    let (corner, origin) = (header.own_attributes.layer_position, header.shared_attributes.display_window.position);
    let put = move |image: &mut Image, at: Vec2<usize>, (r, g, b, a): (f32, f32, f32, f32)| {
        let x = at.0 as i64 + i64::from(corner.0) - i64::from(origin.0);
        let y = at.1 as i64 + i64::from(corner.1) - i64::from(origin.1);
        if (0..width.into()).contains(&x) && (0..height.into()).contains(&y) {
            let pixel = if channels > 2 { [r, g, b, a] } else { [r, a, 0.0, 0.0] };
            let size = image.pixel_size();
            image.data[(y * i64::from(width) + x) as usize * size..][..size]
                .copy_from_slice(&bytemuck::cast_slice(&pixel)[..size]);
        }
    };
    // No channel's name holds a zero byte, so those that are absent get their defaults.
    let name = |at: usize| layout.names[at].clone().unwrap_or_else(|| Text::from_slice_unchecked(&[0, at as u8]));
    let flat = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let rgba = flat.optional(name(0), 0.0).optional(name(1), 0.0).optional(name(2), 0.0).optional(name(3), 1.0);
    let pixels = rgba.collect_pixels(move |_, _| Image::blank(width, height, channels, Sample::F32), put);
    let image = pixels.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes)).map_err(failed)?;
    Ok(image.layer_data.channel_data.pixels)
}

fn unsupported(what: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!(
        "it cannot be decoded: {what}\nExport it as a flat EXR with ZIP or PIZ compression."
    ))
}

fn failed(error: exr::error::Error) -> ImportError {
    match error {
        exr::error::Error::NotSupported(what) => unsupported(what),
        exr::error::Error::Io(error) if error.raw_os_error().is_some() => error.into(),
        exr::error::Error::Io(_) => cut_short(),
        error => damaged(format_args!("it is damaged or cut short: {error}")),
    }
}
