//! Hands a preprocessed program to naga, and puts its errors at the author's file and line.

use std::error::Error;
use std::fmt::Display;

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::front::{glsl, wgsl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, ShaderStage, Span};

use super::preprocess::Program;
use super::source::{Language, tokens};
use super::{combined_samplers, growth, needs_other_compiler};
use crate::import::ImportError;

/// naga recurses on the syntax tree, and an overflow would take the process down.
const STACK_SIZE: usize = 256 << 20;
const MAX_NESTING: usize = 128;

pub(super) fn to_spirv(mut program: Program, stage: Option<ShaderStage>, names: bool) -> Result<Vec<u32>, ImportError> {
    if program.language == Language::Glsl {
        growth::check(&program)?;
        combined_samplers::split(&mut program);
    }
    let text = program.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect();
    let compiler = Compiler { program, text };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || compiler.run(stage, names))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

struct Compiler {
    program: Program,
    text: String,
}

impl Compiler {
    fn run(&self, stage: Option<ShaderStage>, names: bool) -> Result<Vec<u32>, ImportError> {
        self.check_nesting()?;
        let mut module = match self.program.language {
            Language::Wgsl => wgsl::parse_str(&self.text)
                .map_err(|error| self.error(error.labels().next().map(|label| label.0), error.message()))?,
            Language::Glsl => self.parse_glsl(stage.map_or_else(|| self.infer_stage(), Ok)?)?,
        };
        if module.entry_points.is_empty() {
            return Err(ImportError::failed("it has no entry point with these defines\nAdd one, or change them."));
        }

        // SPIR-V 1.0 loads on every Vulkan device, so a later version is only for what needs it.
        let all = spv::supported_capabilities();
        let later = Capabilities::SUBGROUP
            | Capabilities::SUBGROUP_BARRIER
            | Capabilities::RAY_QUERY
            | Capabilities::MESH_SHADER;
        let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        let (info, lang_version) = validate(all - later)
            .map(|info| (info, (1, 0)))
            .or_else(|_| validate(all).map(|info| (info, (1, 4))))
            .map_err(|error| self.error(error.spans().last().map(|label| label.0), with_causes(error.as_inner())))?;
        combined_samplers::rejoin(&mut module);

        let constants = self.overrides(&module);
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, None, &constants).map_err(|error| {
                ImportError::failed(format!(
                    "{}\nGive each override a default, or a value in defines.",
                    with_causes(&error)
                ))
            })?;
        // The default flags flip Y, and differ between debug and release builds.
        let flags =
            if names { spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS } else { spv::WriterFlags::empty() };
        spv::write_vec(&module, &info, &spv::Options { lang_version, flags, ..Default::default() }, None)
            .map_err(|error| needs_other_compiler(with_causes(&error)))
    }

    fn check_nesting(&self) -> Result<(), ImportError> {
        let mut depth = 0usize;
        let too_deep = self.text.bytes().position(|byte| {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > MAX_NESTING
        });
        let span = |at: usize| Some(Span::new(at as u32, at as u32 + 1));
        too_deep.map_or(Ok(()), |at| Err(self.error(span(at), "brackets nest more than 128 deep")))
    }

    fn infer_stage(&self) -> Result<ShaderStage, ImportError> {
        let mentions = |word| tokens(&self.text).any(|token| token == word);
        match self.program.stage.as_deref() {
            Some("vertex") => Ok(ShaderStage::Vertex),
            Some("fragment") => Ok(ShaderStage::Fragment),
            Some("compute") => Ok(ShaderStage::Compute),
            Some(other) => Err(needs_other_compiler(format_args!("the {other} stage is not built in"))),
            None if mentions("local_size_x") => Ok(ShaderStage::Compute),
            None if mentions("gl_Position") => Ok(ShaderStage::Vertex),
            None => Ok(ShaderStage::Fragment),
        }
    }

    fn parse_glsl(&self, stage: ShaderStage) -> Result<Module, ImportError> {
        glsl::Frontend::default().parse(&stage.into(), &self.text).map_err(|errors| {
            let Some(glsl::Error { kind, meta }) = errors.errors.first() else {
                return self.error(None, "it does not compile");
            };
            let blamed = meta.to_range().and_then(|range| self.text.get(range)).unwrap_or_default();
            let place = self.place(Some(*meta));
            match kind {
                _ if combined_samplers::is_combined(blamed) => needs_other_compiler(format_args!(
                    "{place}a {blamed} can only be a single uniform here, not a parameter or an array"
                )),
                glsl::ErrorKind::NotImplemented(_) => needs_other_compiler(format_args!("{place}{kind}")),
                glsl::ErrorKind::InvalidToken(..) => {
                    self.error(Some(*meta), format_args!("`{blamed}` is not expected here"))
                }
                _ => self.error(Some(*meta), kind),
            }
        })
    }

    /// The defines that name WGSL `override` constants.
    fn overrides(&self, module: &Module) -> PipelineConstants {
        let value = |(_, constant): (_, &naga::Override)| {
            let name = constant.name.as_ref()?;
            let value = match self.program.macros.get(name)?.as_str() {
                "true" => 1.0,
                "false" => 0.0,
                number => number.trim_end_matches(['u', 'i', 'f']).parse().ok()?,
            };
            Some((constant.id.map_or_else(|| name.clone(), |id| id.to_string()), value))
        };
        module.overrides.iter().filter_map(value).collect()
    }

    /// `FILE:LINE: `, or nothing if the error has no place.
    fn place(&self, span: Option<Span>) -> String {
        let before = span.and_then(Span::to_range).and_then(|range| self.text.as_bytes().get(..range.start));
        let line = before.map(|before| memchr::memchr_iter(b'\n', before).count());
        let line = line.and_then(|line| self.program.lines.get(line).or(self.program.lines.last()));
        line.map_or_else(String::new, |&(_, place)| format!("{}: ", self.program.name(place)))
    }

    fn error(&self, span: Option<Span>, message: impl Display) -> ImportError {
        ImportError::failed(format!("{}{message}\nCorrect the shader.", self.place(span)))
    }
}

/// naga's outermost error says only which function is invalid.
fn with_causes(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
