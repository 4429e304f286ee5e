//! The project that this repository is.

use std::path::Path;

use crate::support::TestProject;

#[test]
fn a_fresh_clone_syncs_without_a_problem_and_stays_clean() {
    let (project, checkout) = (TestProject::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for folder in checkout.join("Assets").read_dir().unwrap() {
        for file in folder.unwrap().path().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            project.write(file.strip_prefix(checkout).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    for file in ["Assets.toml", ".gitattributes", "Library/.gitignore"] {
        project.write(file, std::fs::read(checkout.join(file)).unwrap());
    }
    project.commit();

    let report = project.json(&["sync", "--variant", "mobile"]);

    assert_eq!(report["problems"], serde_json::json!([]));
    assert!(report["imported"].as_u64() > Some(15), "{report}");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.cli(&["check"]).assert().success();
    project.cli(&["unused"]).assert().stdout("Assets/Textures/old_banner.png\n");
}
