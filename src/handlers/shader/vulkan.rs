//! The versions of Vulkan that a shader can be compiled for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vulkan {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
}

impl Vulkan {
    pub const ALL: [Self; 5] = [Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3, Self::V1_4];

    /// As the `vulkanVersion` setting has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::V1_0 => "1.0",
            Self::V1_1 => "1.1",
            Self::V1_2 => "1.2",
            Self::V1_3 => "1.3",
            Self::V1_4 => "1.4",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.name() == name)
    }

    /// The message for a shader that needs more than this version has.
    pub fn too_old(self) -> String {
        format!("it needs a later Vulkan than {}\nRaise vulkanVersion, or set it to Auto.", self.name())
    }
}
