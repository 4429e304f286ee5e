//! Walks text FBX in constant memory, however long its arrays and embedded images are.

use std::io::BufRead;

use super::outline::{Found, MAX_VALUE, Need, Outline};
use crate::handlers::model::errors::damaged;
use crate::import::ImportError;
use crate::model::text::decode_fragment;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Plain,
    Quoted,
    Comment,
    /// The numbers of an array that nobody needs: most of a file.
    Array,
}

#[derive(Default)]
struct Walker {
    state: State,
    /// The word or string being read.
    token: Vec<u8>,
    line_ends: u32,
    depth: usize,
    /// Records at this depth or deeper belong to one whose children are not needed.
    hidden_from: Option<usize>,
    /// What is needed of the record being read.
    need: Need,
    found: Found,
    is_fbx: bool,
}

pub(super) fn walk(reader: &mut dyn BufRead, outline: &mut Outline) -> Result<(), ImportError> {
    let mut walker = Walker::default();
    loop {
        let mut chunk = reader.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            break;
        }
        while !chunk.is_empty() {
            chunk = &chunk[walker.advance(chunk, outline)?..];
        }
        reader.consume(length);
    }
    if !walker.is_fbx {
        return Err(damaged("it is neither binary nor text FBX"));
    }
    if walker.depth > 0 {
        return Err(damaged("the file is cut short"));
    }
    Ok(())
}

impl Walker {
    /// Reads up to the next byte that means something, and says how many bytes that took.
    fn advance(&mut self, chunk: &[u8], outline: &mut Outline) -> Result<usize, ImportError> {
        let stop = match self.state {
            State::Plain => {
                chunk.iter().position(|byte| matches!(byte, 0..=b' ' | b',' | b':' | b';' | b'"' | b'{' | b'}'))
            }
            State::Quoted => memchr::memchr(b'"', chunk),
            State::Comment => memchr::memchr2(b'\n', b'\r', chunk),
            State::Array => memchr::memchr(b'}', chunk),
        };
        let run = &chunk[..stop.unwrap_or(chunk.len())];
        if matches!(self.state, State::Plain | State::Quoted) {
            self.token.extend_from_slice(&run[..run.len().min(MAX_VALUE - self.token.len())]);
        }
        if matches!(self.state, State::Quoted | State::Array) {
            self.line_ends = self.line_ends.saturating_add(memchr::memchr_iter(b'\n', run).count() as u32);
        }
        let Some(stop) = stop else { return Ok(chunk.len()) };

        let state = std::mem::take(&mut self.state);
        match (state, chunk[stop]) {
            (State::Quoted, _) => self.end_string(),
            (_, b':') => self.begin_record(outline)?,
            (_, byte) => {
                self.end_word();
                match byte {
                    b'\n' => self.line_ends = self.line_ends.saturating_add(1),
                    b'"' => self.state = State::Quoted,
                    b';' => self.state = State::Comment,
                    b'{' => self.open(outline)?,
                    b'}' => self.close(outline)?,
                    _ => {}
                }
            }
        }
        self.token.clear();
        Ok(stop + 1)
    }

    fn begin_record(&mut self, outline: &mut Outline) -> Result<(), ImportError> {
        // Version 7 writes `Vertices: *3 { a: 0,0,1 }`, where `a` goes on with its parent.
        if self.token == b"a" && self.depth > 0 {
            if self.need == Need::Nothing {
                self.state = State::Array;
            }
            return Ok(());
        }
        self.end_record(outline)?;
        self.is_fbx |= self.depth == 0 && (self.token.ends_with(b"FBXHeaderExtension") || self.token == b"Objects");
        if self.hidden_from.is_none() {
            self.need = outline.need(self.depth, &self.token);
            self.found.clear();
            self.found.line = Some(self.line_ends.saturating_add(1));
        }
        Ok(())
    }

    fn end_record(&mut self, outline: &mut Outline) -> Result<(), ImportError> {
        if std::mem::take(&mut self.need) == Need::Nothing { Ok(()) } else { outline.take(&self.found) }
    }

    fn end_word(&mut self) {
        match (self.need, self.token.first()) {
            (Need::Nothing, _) | (_, None | Some(b'*')) => {}
            (Need::Values, _) => self.found.next_value().into_iter().for_each(|value| value.extend(&self.token)),
            (Need::TextureIds, _) => {
                if let Ok(id) = decode_fragment(&self.token).parse() {
                    self.found.add_texture_id(id);
                }
            }
            (Need::Length, _) => self.found.count += 1,
            (Need::Triangles, Some(&sign)) => self.found.add_corner(sign == b'-'),
        }
    }

    fn end_string(&mut self) {
        if self.need == Need::Length {
            self.found.count += self.token.len() as u64;
        } else if let (Need::Values, Some(value)) = (self.need, self.found.next_value()) {
            match std::str::from_utf8(&self.token) {
                Ok(text) if text.contains('&') => value.extend(text.replace("&quot;", "\"").bytes()),
                _ => value.extend(&self.token),
            }
        }
    }

    fn open(&mut self, outline: &mut Outline) -> Result<(), ImportError> {
        self.depth += 1;
        if self.need == Need::Values {
            return self.end_record(outline);
        }
        self.hidden_from.get_or_insert(self.depth);
        Ok(())
    }

    fn close(&mut self, outline: &mut Outline) -> Result<(), ImportError> {
        self.hidden_from.take_if(|depth| *depth >= self.depth);
        self.depth = self.depth.saturating_sub(1);
        self.end_record(outline)
    }
}
