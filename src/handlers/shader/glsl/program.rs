//! A shader as glslang is given it, and what glslang's answers mean.

use std::ffi::CString;

use super::files::{Files, Place};
use super::includer::{Header, Includer, Refusal};
use super::native::{self, Job};
use super::{growth, isolation, spirv};
use crate::handlers::shader::errors::{include_cycle, missing_include};
use crate::handlers::shader::limits::{TOO_LARGE, TOO_MANY_INCLUDES};
use crate::handlers::shader::source::split_word;
use crate::handlers::shader::stage::{STAGES, Stage};
use crate::handlers::shader::vulkan::Vulkan;
use crate::import::ImportError;
use crate::model::text;

/// What glslang calls the lines that the `defines` setting adds.
const DEFINES: &str = "defines";
/// glslang recurses on the syntax tree, which is never deeper than it has tokens. Only the part of
/// a stack that is used takes memory.
const BASE_STACK: usize = 64 << 20;
const STACK_PER_TOKEN: usize = 3 << 10;

pub(super) enum Syntax {
    /// With what follows `#version`.
    Glsl {
        version: String,
    },
    Hlsl {
        entry_point: String,
    },
}

pub(super) struct Program<'a> {
    files: &'a Files,
    headers: Vec<Header<'a>>,
    text: CString,
    /// Set for HLSL.
    entry_point: Option<CString>,
    /// A shader of the same language and version that does nothing, and holds nothing that a user wrote.
    empty_text: CString,
}

pub(super) enum Outcome {
    /// The SPIR-V, and the Vulkan that it is for.
    Compiled(Vulkan, Vec<u32>),
    Rejected(Failure),
}

/// glslang's first error. The later ones mostly follow from it.
pub(super) struct Failure {
    /// `FILE:LINE: `, or nothing if the error has no place.
    pub place: String,
    /// With a remedy if there is a refusal.
    pub message: String,
    /// Set if the error is an include that was not served.
    pub refusal: Option<Refusal>,
}

/// What a run writes: the module or the log, the includer's refusal, and the files that were open.
type Output = (Result<Vec<u32>, Vec<u8>>, Option<Refusal>, Vec<usize>);

impl<'a> Program<'a> {
    pub fn new(files: &'a Files, syntax: &Syntax, defines: &[&str]) -> Result<Self, ImportError> {
        let defines: Vec<String> = defines.iter().map(|define| definition(define)).collect();
        let sizes = growth::measure(files, &defines)?;
        let headers: Vec<_> = (0..sizes.len()).map(|at| Header::new(&files.all[at], at, sizes[at])).collect();

        // The defines are part of the text, since glslang's C interface would expand a preamble twice.
        let (mut text, mut empty_text) = (String::new(), String::new());
        let (mut first_line, mut entry_point) = (1, None);
        match syntax {
            Syntax::Glsl { version } => {
                let (number, profile) = split_word(version);
                let number = number.parse::<u16>().unwrap_or(0);
                text += &format!("#version {version}\n#extension GL_GOOGLE_include_directive : enable\n");
                empty_text += &format!("#version {number} {}\n", if profile.trim() == "es" { "es" } else { "" });
                // Before GLSL 3.30, `#line` gives the number of its own line, not that of the next.
                if (110..=150).contains(&number) {
                    first_line = 0;
                }
            }
            Syntax::Hlsl { entry_point: name } => entry_point = Some(c_string(name)),
        }
        text += &format!("#line {first_line} \"{DEFINES}\"\n");
        for define in &defines {
            text += &format!("#define {define}\n");
        }
        text += &format!("#line {first_line} \"0\"\n{}", headers[0].text);
        empty_text += "void main() {}\n";
        Ok(Self { files, headers, text: c_string(&text), entry_point, empty_text: c_string(&empty_text) })
    }

    /// Compiles for the oldest Vulkan that takes the shader, starting at `oldest`. The failure is that
    /// of the newest, since an older one may stop at a feature before the real mistake.
    pub fn compile(&self, stage: &Stage, oldest: Vulkan) -> Result<Outcome, ImportError> {
        let first = self.compile_for(stage, oldest)?;
        if matches!(first, Outcome::Compiled(..)) {
            return Ok(first);
        }
        let newest = self.compile_for(stage, Vulkan::V1_4)?;
        if matches!(newest, Outcome::Compiled(..)) {
            for vulkan in Vulkan::ALL.into_iter().filter(|&vulkan| oldest < vulkan && vulkan < Vulkan::V1_4) {
                if let compiled @ Outcome::Compiled(..) = self.compile_for(stage, vulkan)? {
                    return Ok(compiled);
                }
            }
        }
        Ok(newest)
    }

    fn compile_for(&self, stage: &Stage, vulkan: Vulkan) -> Result<Outcome, ImportError> {
        let (result, refusal, chain) = self.run(stage, Some(vulkan))?;
        Ok(match result {
            Ok(module) if spirv::needs_later_version(&module) => {
                let message = "it needs a later version of SPIR-V".to_owned();
                Outcome::Rejected(Failure { place: String::new(), message, refusal })
            }
            Ok(module) => Outcome::Compiled(vulkan, module),
            Err(log) => Outcome::Rejected(self.failure(&text::decode_fragment(&log), refusal, &chain)),
        })
    }

    /// Whether an OpenGL driver would take it.
    pub fn is_valid_for_opengl(&self, stage: &Stage) -> bool {
        matches!(self.run(stage, None), Ok((Ok(_), ..)))
    }

    fn run(&self, stage: &Stage, vulkan: Option<Vulkan>) -> Result<Output, ImportError> {
        let job = Job { text: &self.text, entry_point: self.entry_point.as_deref(), stage, vulkan };
        // glslang builds tables of built-in functions for each language, version and API. That takes
        // far longer than most shaders do, so it is done once, here, for every child to inherit.
        isolation::prepare(format!("{:?} {}", self.empty_text, vulkan.is_some()), || {
            glslang::Compiler::acquire();
            let entry_point = job.entry_point.and(Some(c"main"));
            let empty = Job { text: &self.empty_text, entry_point, stage: &STAGES[0], vulkan };
            native::compile(empty, &mut Includer::new(&self.headers), |_| {});
        });

        let tokens: usize = self.headers.iter().map(|header| header.size.tokens).sum();
        let mut includer = Includer::new(&self.headers);
        let output = isolation::run(BASE_STACK + tokens * STACK_PER_TOKEN, &mut |mut out| {
            // An output that is cut short counts as a crash.
            native::compile(job, &mut includer, |result| drop(postcard::to_io(&result, &mut out)));
            let _ = postcard::to_io(&(includer.refusal, &includer.chain), out);
        })?;
        postcard::from_bytes(&output).map_err(|_| crashed())
    }

    fn failure(&self, log: &str, refusal: Option<Refusal>, chain: &[usize]) -> Failure {
        let first = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or("it does not compile");
        let (name, line, message) = split_error(first).unwrap_or(("", 0, first));
        let file = name.parse().ok().filter(|file| *file < self.files.all.len());
        let mut place = file.map(|file| Place { file, line });
        let message = match (refusal, self.files.unclosed_condition()) {
            (Some(Refusal::Missing), _) => {
                missing_include(&place.and_then(|place| self.files.include_at(place)).unwrap_or_default())
            }
            (Some(Refusal::Cycle), _) => include_cycle(chain.iter().map(|&file| &self.files.all[file].path)),
            (Some(Refusal::TooMany), _) => TOO_MANY_INCLUDES.to_owned(),
            (Some(Refusal::TooLarge), _) => TOO_LARGE.to_owned(),
            // glslang would name the end of the shader, which may be another file.
            (None, Some(start)) => {
                place = Some(start);
                "this #if has no #endif".to_owned()
            }
            // glslang starts with the token at fault, even where there is none.
            (None, None) => message.trim().trim_start_matches("'' :").trim().replacen("' : ", "': ", 1),
        };
        let place = match place {
            Some(place) => format!("{}: ", self.files.name(place)),
            None if name == DEFINES => format!("{}: in its defines: ", self.files.all[0].path),
            None => String::new(),
        };
        Failure { place, message, refusal }
    }
}

fn crashed() -> ImportError {
    ImportError::failed(
        "glslang crashed on it, or needed more than 1 GiB or two minutes\n\
         Look for a mistake in its latest change, or compile it through [[commands]] in Assets.toml.",
    )
}

/// The parts of `NAME:LINE: MESSAGE`.
fn split_error(error: &str) -> Option<(&str, u32, &str)> {
    let (name, rest) = error.split_once(':')?;
    let (line, message) = rest.split_once(':')?;
    Some((name, line.parse().ok()?, message))
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// `NAME VALUE`, for `NAME=VALUE` or `NAME`.
fn definition(define: &str) -> String {
    let (name, value) = define.split_once('=').unwrap_or((define, "1"));
    format!("{} {value}", name.trim()).replace(['\n', '\r'], " ")
}
