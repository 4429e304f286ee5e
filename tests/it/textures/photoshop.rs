//! PSD and PSB.

use assetdb::ProblemCode::{ImportFailed, Unsupported};

use super::*;
use crate::cooking::assert_problem;

const BITMAP: u16 = 0;
const GREY: u16 = 1;
const INDEXED: u16 = 2;
const RGB: u16 = 3;
const ALPHA_IDS: u16 = 1053;

#[derive(Clone, Default)]
pub struct Psd {
    pub is_psb: bool,
    pub is_packed: bool,
    pub size: (u32, u32),
    pub bits: u16,
    pub mode: u16,
    pub palette: Vec<u8>,
    pub resources: Vec<(u16, Vec<u8>)>,
    /// Negative where the first extra channel is transparency.
    pub layer_count: i16,
    pub tagged_block: Option<[u8; 4]>,
    pub planes: Vec<Vec<u8>>,
}

impl Psd {
    /// Opaque, and compressed.
    pub fn of(image: &RgbaImage) -> Self {
        let planes = (0..3).map(|channel| image.pixels().map(|pixel| pixel[channel]).collect()).collect();
        Self { size: image.dimensions(), bits: 8, mode: RGB, is_packed: true, planes, ..Self::default() }
    }

    /// One row.
    fn row(mode: u16, bits: u16, planes: &[&[u8]]) -> Self {
        let width = planes[0].len() as u32 * 8 / u32::from(bits);
        Self {
            size: (width, 1),
            bits,
            mode,
            planes: planes.iter().map(|plane| plane.to_vec()).collect(),
            ..Self::default()
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let section = |is_long: bool, body: &[u8]| {
            [&(body.len() as u64).to_be_bytes()[if is_long { 0 } else { 4 }..], body].concat()
        };
        let mut file = b"8BPS".to_vec();
        file.extend(
            [1 + u16::from(self.is_psb), 0, 0, 0, self.planes.len() as u16].map(u16::to_be_bytes).as_flattened(),
        );
        file.extend([self.size.1, self.size.0].map(u32::to_be_bytes).as_flattened());
        file.extend([self.bits, self.mode].map(u16::to_be_bytes).as_flattened());
        file.extend(section(false, &self.palette));

        let mut resources = Vec::new();
        for (id, data) in [(1000, vec![0; 3])].iter().chain(&self.resources) {
            resources.extend([b"8BIM", &id.to_be_bytes()[..], b"\x02ab\0", &section(false, data)].concat());
            resources.resize(resources.len().next_multiple_of(2), 0);
        }
        file.extend(section(false, &resources));

        let count = if self.layer_count == 0 { Vec::new() } else { self.layer_count.to_be_bytes().to_vec() };
        let mut layers = [section(self.is_psb, &count), vec![0; 4]].concat();
        if let Some(key) = self.tagged_block {
            layers.extend([b"8BIMPatt\0\0\0\x01\0\0\0\08BIM", &key[..], &section(self.is_psb, &[])].concat());
        }
        file.extend(section(self.is_psb, &layers));

        file.extend(u16::from(self.is_packed).to_be_bytes());
        if !self.is_packed {
            return [file, self.planes.concat()].concat();
        }
        let rows = self.planes.iter().flat_map(|plane| plane.chunks(plane.len() / self.size.1 as usize));
        let rows: Vec<_> = rows.map(pack_bits).collect();
        for row in &rows {
            file.extend(&(row.len() as u32).to_be_bytes()[if self.is_psb { 0 } else { 2 }..]);
        }
        [file, rows.concat()].concat()
    }
}

fn pack_bits(row: &[u8]) -> Vec<u8> {
    let run = |bytes: &[u8]| match bytes {
        [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|byte| byte == first) => {
            vec![(257 - bytes.len()) as u8, *first]
        }
        _ => [&[bytes.len() as u8 - 1], bytes].concat(),
    };
    row.chunks(128).flat_map(run).collect()
}

fn cooked_row(psd: &Psd) -> Vec<[u8; 4]> {
    pixels(&TestProject::new(), "Assets/a.psd", psd.bytes()).pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn the_merged_image_is_cooked_and_drawn_whether_packed_or_large() {
    let (project, image) = (TestProject::new(), gradient(150, 22));
    for (path, is_psb, is_packed) in
        [("Assets/a.psd", false, true), ("Assets/b.psd", false, false), ("Assets/c.psb", true, true)]
    {
        assert_eq!(pixels(&project, path, Psd { is_psb, is_packed, ..Psd::of(&image) }.bytes()), image, "{path}");
        assert_eq!(thumbnail(&project, path), image);
        assert_eq!(
            ["width", "height", "channels", "bits"].map(|name| project.property(path, name)),
            [150.0, 22.0, 3.0, 8.0]
        );
    }
}

#[test]
fn the_white_matte_is_taken_out_of_soft_edges_and_hidden_pixels() {
    // 200, 100, 0: opaque, then at 40% over white, then hidden twice.
    let planes: [&[u8]; 4] = [&[200, 233, 255, 255], &[100, 193, 255, 255], &[0, 153, 255, 255], &[255, 102, 0, 0]];
    let psd = Psd { resources: vec![(1006, b"\x01T".to_vec())], ..Psd::row(RGB, 8, &planes) };
    for marked in [
        Psd { layer_count: -1, ..psd.clone() },
        Psd { layer_count: -1, is_psb: true, ..psd.clone() },
        Psd { tagged_block: Some(*b"Mtrn"), is_psb: true, ..psd.clone() },
        Psd { resources: vec![(ALPHA_IDS, vec![0; 4])], ..psd.clone() },
    ] {
        assert_eq!(cooked_row(&marked)[..3], [[200, 100, 0, 255], [200, 100, 0, 102], [200, 100, 0, 0]]);
    }
}

#[test]
fn colours_that_another_program_never_matted_stay_as_they_are() {
    let psd = Psd::row(RGB, 8, &[&[200], &[100], &[0], &[102]]);

    assert_eq!(cooked_row(&psd), [[200, 100, 0, 102]]);
}

#[test]
fn a_saved_selection_is_alpha_only_on_request() {
    let planes: [&[u8]; 5] = [&[250], &[240], &[230], &[102], &[7]];
    let psd =
        Psd { layer_count: 1, resources: vec![(ALPHA_IDS, vec![0, 0, 0, 3, 0, 0, 0, 4])], ..Psd::row(RGB, 8, &planes) };

    let masked =
        parse(TestProject::new().cook("Assets/a.psd", psd.bytes(), &format!("{RAW}, extraChannelIsAlpha: true")));

    assert_eq!((cooked_row(&psd)[0], &*masked.levels[0]), ([250, 240, 230, 255], &[250, 240, 230, 102][..]));
}

#[test]
fn grey_indexed_and_bitmap_documents_get_their_colours() {
    let mut palette = vec![0; 768];
    [palette[2], palette[258], palette[514]] = [10, 20, 30];
    let indexed = Psd { palette, resources: vec![(1047, vec![0, 1])], ..Psd::row(INDEXED, 8, &[&[2, 1]]) };

    assert_eq!(cooked_row(&indexed), [[10, 20, 30, 255], [0; 4]]);
    assert_eq!(cooked_row(&Psd { layer_count: -1, ..Psd::row(GREY, 8, &[&[193], &[102]]) }), [[100, 100, 100, 102]]);
    assert_eq!(cooked_row(&Psd::row(BITMAP, 1, &[&[0x80]]))[..2], [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn sixteen_and_thirty_two_bits_keep_their_precision_and_range() {
    let project = TestProject::new();
    let heights = Psd { is_packed: true, ..Psd::row(GREY, 16, &[&[0x12, 0x34, 0, 1]]) };
    let sky = Psd::row(RGB, 32, &[&40f32.to_be_bytes(), &8f32.to_be_bytes(), &0.5f32.to_be_bytes()]);

    assert_eq!(*parse(project.cook("Assets/a.psd", heights.bytes(), "format: R16")).levels[0], [0x34, 0x12, 1, 0]);
    assert_eq!(first_halves(&parse(project.cook("Assets/b.psd", sky.bytes(), RAW)), 0), [40.0, 8.0, 0.5, 1.0]);
}

#[test]
fn what_is_valid_and_has_no_rgb_image_is_unsupported_and_keeps_its_size() {
    let project = TestProject::new();
    project.write("Assets/print.psd", Psd::row(4, 8, &[&[1, 2][..]; 4]).bytes());
    let no_merged_image =
        Psd { layer_count: 2, resources: vec![(1057, vec![0, 0, 0, 1, 0])], ..Psd::of(&gradient(2, 2)) };
    project.write("Assets/layers.psd", no_merged_image.bytes());

    let report = project.sync();

    assert_problem(&report, "Assets/print.psd", Unsupported, "CMYK");
    assert_problem(&report, "Assets/layers.psd", Unsupported, "Maximize Compatibility");
    assert_eq!(project.property("Assets/print.psd", "width"), 2.0);
}

#[test]
fn a_size_that_the_file_cannot_fill_fails_alone() {
    let project = TestProject::with(["Assets/good.png"]);
    let claiming = |side: u32, is_packed| {
        let mut file = Psd { is_packed, ..Psd::of(&gradient(4, 4)) }.bytes();
        file[14..22].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
        file.resize(200_000, 0);
        file
    };
    project.write("Assets/vast.psd", claiming(30_000, true));
    project.write("Assets/packed.psd", claiming(16_384, true)).write("Assets/raw.psd", claiming(16_384, false));

    let report = project.sync();

    assert_problem(&report, "Assets/vast.psd", ImportFailed, "too large");
    assert_problem(&report, "Assets/packed.psd", ImportFailed, "cut short");
    assert_problem(&report, "Assets/raw.psd", ImportFailed, "cut short");
    assert_eq!(report.imported, 1);
}
