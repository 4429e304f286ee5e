//! `--where` and `--deleted`.

use assetdb::Direction;

use super::{utf16, with_images};

#[test]
fn every_occurrence_has_its_line_column_and_keys() {
    let project = with_images(&["a.png"]).synced();
    let guid = project.guid("Assets/a.png");
    project.write("Assets/a.json", format!(r#"{{"é": {{"x": "{guid}"}}, "list": [{{"y": "a.png"}}, "{guid}"]}}"#));
    project.write("Assets/b.yaml", utf16("wall:\n  # a.png\n  maps:\n  - albedo: a.png\n    size: 1\nsky: a.png\n"));
    project.write("Assets/c.xml", "<level>\n<wall><x/></wall><sky src=\"a.png\"/></level>");
    project.write("Assets/d.ini", "[hero]\nimage = a.png\n").sync();

    let users = project.db().sites("Assets/a.png", Direction::Users).unwrap();
    let sites = users.iter().flat_map(|user| &user.sites);
    let sites = sites.map(|site| {
        format!("{}:{}:{} {}", site.file.file_name(), site.line.unwrap(), site.column.unwrap(), site.context)
    });
    let wanted = [
        "a.json:1:14 é.x",
        "a.json:1:71 list.y",
        "a.json:1:81 list",
        "b.yaml:4:13 wall.maps.albedo",
        "b.yaml:6:6 sky",
        "c.xml:2:28 level.sky.src",
        "d.ini:2:9 hero.image",
    ];
    assert_eq!(Vec::from_iter(sites), wanted);
    project
        .cli(&["deps", "Assets/d.ini", "--where"])
        .assert()
        .stdout("Assets/d.ini:2:9  hero.image  -> Assets/a.png\n");
}

#[test]
fn a_deleted_asset_still_has_users_even_in_a_fresh_clone() {
    let project = with_images(&["a.png"]).synced();
    let guid = project.guid("Assets/a.png").to_string();
    project.write("Assets/by-guid.scene", &guid).write("Assets/by-path.scene", "image: a.png\n").sync();
    project.cli(&["users", "--deleted", "Assets/a.png"]).assert().code(1);
    project.remove("Assets/a.png").remove("Assets/a.png.gmeta");
    for name in [guid.as_str(), "Assets/a.png"] {
        project.cli(&["users", "--deleted", name]).assert().stdout("Assets/by-guid.scene\nAssets/by-path.scene\n");
    }
    let clone = project.fresh_clone();
    clone.cli(&["users", "--deleted", "Assets/a.png", "--where"]).assert().stdout("Assets/by-path.scene:1:8  image\n");
}
