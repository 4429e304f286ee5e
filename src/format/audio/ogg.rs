//! The pages and packets of an Ogg file (RFC 3533). Checksums are left to the caller.

const MAGIC: &[u8; 4] = b"OggS";
const HEADER: usize = 27;
/// A segment of this length is continued by the next one.
const FULL_SEGMENT: u8 = 255;

pub(crate) const VORBIS_IDENTIFICATION: &[u8] = b"\x01vorbis";
pub(crate) const VORBIS_COMMENTS: &[u8] = b"\x03vorbis";

/// A whole page, header included.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a>(pub &'a [u8]);

/// The file ends inside a page.
pub(crate) struct CutShort;

impl<'a> Page<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let count = usize::from(*bytes.get(HEADER - 1)?);
        let body: usize = bytes.get(HEADER..HEADER + count)?.iter().copied().map(usize::from).sum();
        bytes.get(..HEADER + count + body).map(Self)
    }

    pub fn field<const N: usize>(self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }

    pub fn starts_stream(self) -> bool {
        self.0[5] & 2 != 0
    }

    /// For audio, the frames up to the last packet that ends on this page; `None` if none does.
    pub fn granule(self) -> Option<u64> {
        i64::from_le_bytes(self.field(6)).try_into().ok()
    }

    pub fn serial(self) -> u32 {
        u32::from_le_bytes(self.field(14))
    }

    fn segment_lengths(self) -> &'a [u8] {
        &self.0[HEADER..HEADER + usize::from(self.0[HEADER - 1])]
    }

    pub fn body(self) -> &'a [u8] {
        &self.0[HEADER + self.segment_lengths().len()..]
    }
}

/// Each page, skipping whatever lies between them.
pub(crate) fn pages(mut bytes: &[u8]) -> impl Iterator<Item = Result<Page<'_>, CutShort>> {
    std::iter::from_fn(move || {
        let start = bytes.windows(MAGIC.len()).position(|window| window == MAGIC)?;
        let page = Page::read(&bytes[start..]);
        bytes = page.map_or(&[], |page| &bytes[start + page.0.len()..]);
        Some(page.ok_or(CutShort))
    })
}

/// The serial number of the first stream whose first packet starts with `signature`.
pub(crate) fn find_stream(bytes: &[u8], signature: &[u8]) -> Option<u32> {
    let mut first_pages = pages(bytes).flatten().take_while(|page| page.starts_stream());
    first_pages.find(|page| page.body().starts_with(signature)).map(Page::serial)
}

/// The whole packets of one stream.
pub(crate) fn packets(bytes: &[u8], serial: u32) -> impl Iterator<Item = Vec<u8>> {
    let mut segments = pages(bytes).flatten().filter(move |page| page.serial() == serial).flat_map(|page| {
        let mut body = page.body();
        page.segment_lengths().iter().map(move |&length| {
            let (segment, rest) = body.split_at(length.into());
            body = rest;
            segment
        })
    });
    std::iter::from_fn(move || {
        let mut packet = Vec::new();
        loop {
            let segment = segments.next()?;
            packet.extend_from_slice(segment);
            if segment.len() < FULL_SEGMENT.into() {
                return Some(packet);
            }
        }
    })
}
