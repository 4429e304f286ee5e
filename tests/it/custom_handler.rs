//! The example of a studio's own handler does what its comments say.

#[expect(dead_code, reason = "its `main`")]
#[path = "../../examples/custom_handler.rs"]
mod example;

use assetdb::{OpenOptions, ProblemCode, Value};

use crate::audio::tone;
use crate::support::TestProject;

#[test]
fn old_settings_migrate_in_memory_and_recordings_become_guids() {
    let project = TestProject::new();
    project.write("Assets/voices/halt.wav", tone(440.0));
    project.write_with(
        "Assets/gate.dialogue",
        "Guard: Halt! Who goes there? | voices/halt.wav\r\n",
        "secondsPerWord: 2",
    );
    project.write_with("Assets/bad.dialogue", "Hero: A friend.", "secondsPerWord: 0");
    let sidecar = project.read("Assets/gate.dialogue.gmeta");
    let db = OpenOptions::new().handler(example::DialogueHandler).open(project.root()).unwrap();

    let report = db.sync().unwrap();

    let lines: Value = serde_json::from_slice(&db.payload("Assets/gate.dialogue", None).unwrap().bytes).unwrap();
    assert_eq!(lines[0]["seconds"], 8.0);
    assert_eq!(lines[0]["recording"], db.deps("Assets/gate.dialogue").unwrap()[0].guid.to_string());
    assert_eq!(project.read("Assets/gate.dialogue.gmeta"), sidecar);
    assert!(matches!(&report.problems[..], [problem] if problem.code == ProblemCode::BadSetting), "{report:?}");
}
