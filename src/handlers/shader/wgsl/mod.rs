//! WGSL to SPIR-V, through naga, with its errors at the author's file and line.

mod condition;
mod preprocess;

use std::error::Error;
use std::fmt::Display;

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::front::wgsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};

use crate::handlers::shader::errors::needs_other_compiler;
use crate::handlers::shader::limits::{MAX_BRACKET_DEPTH, TOO_MANY_BRACKETS};
use crate::handlers::shader::vulkan::Vulkan;
use crate::import::{CookContext, ImportError};
use preprocess::Program;

/// naga recurses on the syntax tree, and an overflow would take the process down.
const STACK_SIZE: usize = 256 << 20;

/// A major and a minor number.
type SpirvVersion = (u8, u8);

pub(super) fn compile(context: &mut CookContext<'_>) -> Result<Vec<u32>, ImportError> {
    let settings = context.settings();
    let (wanted, keeps_names) = (Vulkan::named(settings.text("vulkanVersion")), settings.bool("debugNames"));
    let program = preprocess::expand(context)?;
    let text = program.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect();
    let compiler = Compiler { program, text };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || compiler.run(wanted, keeps_names))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

struct Compiler {
    program: Program,
    text: String,
}

impl Compiler {
    fn run(&self, wanted: Option<Vulkan>, keeps_names: bool) -> Result<Vec<u32>, ImportError> {
        self.check_nesting()?;
        let module = wgsl::parse_str(&self.text)
            .map_err(|error| self.error(error.labels().next().map(|label| label.0), error.message()))?;
        if module.entry_points.is_empty() {
            return Err(ImportError::failed("it has no entry point with these defines\nAdd one, or change them."));
        }

        let (info, lang_version) = self.validate(&module, wanted)?;
        let constants = self.overrides(&module);
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, None, &constants).map_err(|error| {
                ImportError::failed(format!(
                    "{}\nGive each override a default, or a value in defines.",
                    with_causes(&error)
                ))
            })?;
        // The default flags flip Y, and differ between debug and release builds.
        let flags = if keeps_names {
            spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS
        } else {
            spv::WriterFlags::empty()
        };
        spv::write_vec(&module, &info, &spv::Options { lang_version, flags, ..Default::default() }, None)
            .map_err(|error| needs_other_compiler(with_causes(&error)))
    }

    /// Also chooses the version of SPIR-V. 1.0 loads on every device, so unless a version of Vulkan
    /// is wanted, a later one is only for what needs it.
    fn validate(&self, module: &Module, wanted: Option<Vulkan>) -> Result<(ModuleInfo, SpirvVersion), ImportError> {
        let all = spv::supported_capabilities();
        let in_1_3 = all - Capabilities::RAY_QUERY - Capabilities::MESH_SHADER;
        let in_1_0 = in_1_3 - Capabilities::SUBGROUP - Capabilities::SUBGROUP_BARRIER;
        let (capabilities, version) = match wanted {
            None | Some(Vulkan::V1_0) => (in_1_0, (1, 0)),
            Some(Vulkan::V1_1) => (in_1_3, (1, 3)),
            Some(Vulkan::V1_2) => (all, (1, 5)),
            Some(Vulkan::V1_3 | Vulkan::V1_4) => (all, (1, 6)),
        };
        if let Ok(info) = Validator::new(ValidationFlags::all(), capabilities).validate(module) {
            return Ok((info, version));
        }
        let info = Validator::new(ValidationFlags::all(), all)
            .validate(module)
            .map_err(|error| self.error(error.spans().last().map(|label| label.0), with_causes(error.as_inner())))?;
        match wanted {
            Some(wanted) => Err(ImportError::failed(wanted.too_old())),
            None => Ok((info, (1, 4))),
        }
    }

    fn check_nesting(&self) -> Result<(), ImportError> {
        let mut depth = 0usize;
        for (at, byte) in (0..).zip(self.text.bytes()) {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MAX_BRACKET_DEPTH {
                let place = self.place(Some(Span::new(at, at + 1)));
                return Err(ImportError::failed(format!("{place}{TOO_MANY_BRACKETS}")));
            }
        }
        Ok(())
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
