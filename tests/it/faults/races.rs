//! Several processes on one project.

use std::collections::HashSet;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{TestProject, png};

#[test]
fn two_processes_that_sync_1000_new_files_give_each_one_guid() {
    let project = TestProject::new();
    // Otherwise both would mint the same GUIDs, and a race would not show.
    project.write("Assets.toml", "mint = \"random\"\n");
    for number in 0..1000 {
        match number % 20 {
            0 => project.write(&format!("Assets/{}/{number}.png", number % 7), png(4, 4, number)),
            _ => project.write(&format!("Assets/{}/{number}.txt", number % 7), number.to_string()),
        };
    }

    let start = |_| project.command(&["sync", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let reports = [1, 2].map(start).map(|child| {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    });

    let total = |count: &str| reports.iter().map(|report| report[count].as_u64().unwrap()).sum::<u64>();
    assert_eq!([total("added"), total("sidecars_written"), total("failed")], [1000, 1000, 0]);
    let assets = project.db().assets().unwrap();
    assert_eq!(assets.iter().map(|asset| asset.guid).collect::<HashSet<_>>().len(), 1000);
    for asset in assets {
        assert_eq!(project.text(&format!("{}.gmeta", asset.path)), format!("guid: {}\n", asset.guid));
    }
    let again = project.sync();
    assert_eq!((again.imported, again.problems), (0, vec![]));
    project.assert_equals_fresh_rebuild();
}
