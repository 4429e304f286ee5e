//! OpenEXR, whose channels may have any names: height maps and masks often have just one.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2};

use super::output::{Decoded, Header};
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
        let all: Vec<_> = header.channels.list.iter().map(|channel| Channel::new(&channel.name)).collect();
        let names = choose_channels(&all)?;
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

/// Renderers put a layer's name in front of a channel's, as in `diffuse.R`.
struct Channel<'a> {
    full_name: &'a Text,
    /// This and `name` are in lower case.
    layer: String,
    name: String,
}

impl<'a> Channel<'a> {
    fn new(full_name: &'a Text) -> Self {
        let text = full_name.to_string().to_lowercase();
        let (layer, name) = text.rsplit_once('.').unwrap_or(("", &text));
        Self { full_name, layer: layer.to_owned(), name: name.to_owned() }
    }
}

/// Red, green, blue and alpha, all from one layer: the finished image if there is one, before any render pass.
fn choose_channels(all: &[Channel<'_>]) -> Result<[Option<Text>; 4], ImportError> {
    const COLORS: [[&str; 2]; 3] = [["r", "red"], ["g", "green"], ["b", "blue"]];
    const ALPHA: [&str; 2] = ["a", "alpha"];
    let rank = |channel: &&Channel<'_>| {
        let name = channel.name.as_str();
        let is_color = COLORS.as_flattened().contains(&name);
        let is_finished = matches!(channel.layer.rsplit('.').next(), Some("" | "combined" | "beauty" | "rgba"));
        (!is_color, name != "y", ALPHA.contains(&name), !is_finished, channel.layer.len())
    };
    let first = all.iter().min_by_key(rank).ok_or_else(|| damaged("it has no channels"))?;
    let find = |names: &[&str]| {
        let found = all.iter().find(|channel| channel.layer == first.layer && names.contains(&channel.name.as_str()));
        found.map(|channel| channel.full_name.clone())
    };
    if find(&["ry", "by"]).is_some() {
        return Err(unsupported("luminance and chroma channels"));
    }
    let alpha = find(&ALPHA).filter(|alpha| alpha != first.full_name);
    let [red, green, blue] = COLORS.map(|names| find(&names));
    if [&red, &green, &blue].into_iter().flatten().count() >= 2 {
        return Ok([red, green, blue, alpha]);
    }
    // A pass of normals or positions. A lone Y is luminance, and a lone Z is depth.
    if let [x @ Some(_), y @ Some(_), z] = ["x", "y", "z"].map(|name| find(&[name])) {
        return Ok([x, y, z, alpha]);
    }
    Ok([Some(first.full_name.clone()), None, None, alpha])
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
pub fn decode(bytes: &[u8]) -> Result<Decoded, ImportError> {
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
    // OpenEXR defines its colours as premultiplied.
    Ok(Decoded { is_premultiplied: true, ..image.layer_data.channel_data.pixels.into() })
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
