//! What an FBX scene has beyond plain meshes: hidden nodes, LOD groups, properties, shapes and more.

use serde_json::{Value, json};

use super::glb::{Glb, assert_close};
use super::sources::{cook, unsupported};
use crate::support::TestProject;

const HIDDEN: &str = r#"P: "Visibility", "Visibility", "", "A",0"#;
const SECOND: u64 = 46_186_158_000;

/// A text FBX in metres. Objects are known by their numbers, and the root is 0.
#[derive(Default)]
struct Fbx {
    objects: String,
    connections: String,
    count: usize,
}

impl Fbx {
    /// Adds an object below `parent`.
    fn add(&mut self, parent: usize, class: &str, name: &str, kind: &str, body: &str) -> usize {
        self.count += 1;
        self.objects += &format!("{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}\n}}\n", self.count);
        self.connections += &format!("C: \"OO\",{},{parent}\n", self.count);
        self.count
    }

    /// Makes the latest object's connection one to a property.
    fn connect_to_property(&mut self, property: &str) {
        let start = self.connections.rfind("\"OO\"").unwrap();
        self.connections.replace_range(start..start + 4, "\"OP\"");
        self.connections.insert_str(self.connections.len() - 1, &format!(", \"{property}\""));
    }

    /// Adds a node that shows a triangle. The number of its geometry is the next.
    fn triangle(&mut self, parent: usize, name: &str, node_properties: &str) -> usize {
        let node = self.add(parent, "Model", name, "Mesh", &properties(node_properties));
        let geometry = array("Vertices", "0,0,0,1,0,0,0,1,0") + &array("PolygonVertexIndex", "0,1,-3");
        self.add(node, "Geometry", "", "Mesh", &geometry);
        node
    }

    /// Adds a take in which `property` goes linearly from `from` to `to` in one second.
    fn animate(&mut self, object: usize, property: &str, from: f32, to: f32) {
        let stack = self.add(0, "AnimationStack", "Take", "", "");
        let layer = self.add(stack, "AnimationLayer", "", "", "");
        let value = self.add(object, "AnimationCurveNode", property, "", "");
        self.connect_to_property(property);
        self.connections += &format!("C: \"OO\",{value},{layer}\n");
        let keys = [
            array("KeyTime", &format!("0,{SECOND}")),
            array("KeyValueFloat", &format!("{from},{to}")),
            array("KeyAttrFlags", "4"),
            array("KeyAttrDataFloat", "0,0,0,0"),
            array("KeyAttrRefCount", "2"),
        ];
        self.add(value, "AnimationCurve", "", "", &keys.concat());
        self.connect_to_property(&format!("d|{property}"));
    }

    fn text(&self) -> String {
        let units = properties(r#"P: "UnitScaleFactor", "double", "Number", "",100"#);
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{units}}}\n\
             Objects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.objects, self.connections
        )
    }

    fn cook(&self) -> Glb {
        cook("scene.fbx", self.text(), "")
    }
}

fn properties(lines: &str) -> String {
    format!("Properties70: {{\n{lines}\n}}\n")
}

fn array(name: &str, values: &str) -> String {
    format!("{name}: *{} {{\na: {values}\n}}\n", values.split(',').count())
}

/// The names of the meshes that a renderer draws at and below `node`.
fn drawn_below<'a>(glb: &'a Glb, node: &Value) -> Vec<&'a str> {
    let node = glb.at("nodes", node);
    if node["extensions"]["KHR_node_visibility"]["visible"] == false {
        return Vec::new();
    }
    let own = node.get("mesh").map(|mesh| glb.at("meshes", mesh)["name"].as_str().unwrap());
    let below = node["children"].as_array().into_iter().flatten().flat_map(|child| drawn_below(glb, child));
    own.into_iter().chain(below).collect()
}

fn drawn(glb: &Glb) -> Vec<&str> {
    let mut names = drawn_below(glb, &glb.json["scenes"][0]["nodes"][0]);
    names.sort_unstable();
    names
}

#[test]
fn exactly_the_hidden_meshes_are_not_drawn() {
    let mut fbx = Fbx::default();
    fbx.triangle(0, "Plain", "");
    let hidden = fbx.triangle(0, "Hidden", HIDDEN);
    fbx.triangle(hidden, "Inherits", "");
    let mixed = fbx.triangle(0, "Mixed", HIDDEN);
    fbx.triangle(mixed, "InheritsToo", "");
    fbx.triangle(mixed, "Declines", r#"P: "Visibility Inheritance", "Visibility Inheritance", "", "",0"#);
    let not_shown = fbx.triangle(0, "NotShown", r#"P: "Show", "bool", "", "",0"#);
    fbx.triangle(not_shown, "BelowNotShown", "");
    let in_layer = fbx.triangle(0, "InLayer", "");
    let layer = fbx.add(0, "CollectionExclusive", "Off", "DisplayLayer", &properties(r#"P: "Show", "bool", "", "",0"#));
    fbx.connections += &format!("C: \"OO\",{in_layer},{layer}\n");

    let glb = fbx.cook();

    assert_eq!(drawn(&glb), ["BelowNotShown", "Declines", "Plain"]);
    assert_eq!(glb.list("meshes").len(), 9, "a hidden mesh is still there, as a collider must be");
}

#[test]
fn animated_visibility_switches_the_node() {
    let mut fbx = Fbx::default();
    let node = fbx.triangle(0, "Flash", HIDDEN);
    fbx.animate(node, "Visibility", 0.0, 1.0);

    let glb = fbx.cook();

    let animation = glb.named("animations", "Take");
    let channel =
        animation["channels"].as_array().unwrap().iter().find(|it| it["target"]["path"] == "pointer").unwrap();
    let pointer = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
    assert_eq!(glb.json.pointer(pointer.unwrap()), Some(&json!(false)));
    let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
    assert_eq!(glb.elements(&sampler["input"]), [[0.0], [1.0]]);
    assert_eq!(glb.elements(&sampler["output"]), [[0.0], [1.0]]);
}

#[test]
fn a_visibility_that_has_neither_a_value_nor_keys_hides_nothing() {
    let mut fbx = Fbx::default();
    let node = fbx.triangle(0, "Crate", "");
    let stack = fbx.add(0, "AnimationStack", "Take", "", "");
    let layer = fbx.add(stack, "AnimationLayer", "", "", "");
    let value = fbx.add(node, "AnimationCurveNode", "Visibility", "", "");
    fbx.connect_to_property("Visibility");
    fbx.connections += &format!("C: \"OO\",{value},{layer}\n");

    let glb = fbx.cook();

    assert_eq!(drawn(&glb), ["Crate"]);
    assert_eq!(glb.json["extensionsUsed"], Value::Null);
}

#[test]
fn a_lod_group_draws_one_level_at_a_time() {
    let mut fbx = Fbx::default();
    let group = fbx.add(0, "Model", "Tree", "LodGroup", "");
    fbx.add(group, "NodeAttribute", "", "LodGroup", "");
    fbx.triangle(group, "Near", HIDDEN);
    fbx.triangle(group, "Far", "");

    let glb = fbx.cook();

    assert_eq!(drawn(&glb), ["Near"]);
    assert_eq!(drawn_below(&glb, &glb.named("nodes", "Near")["extensions"]["MSFT_lod"]["ids"][0]), ["Far"]);
}

#[test]
fn user_properties_and_their_curves_are_kept() {
    let mut fbx = Fbx::default();
    let user = "P: \"Charge\", \"Number\", \"\", \"A+U\",2\nP: \"Tag\", \"KString\", \"\", \"U\", \"door\"";
    let node = fbx.triangle(0, "Door", user);
    fbx.animate(node, "Charge", 2.0, 5.0);

    let glb = fbx.cook();

    assert_eq!(glb.named("nodes", "Door")["extras"]["properties"], json!({"Charge": 2.0, "Tag": "door"}));
    let curve = &glb.named("animations", "Take")["extras"]["curves"][0];
    assert_eq!((&curve["object"], &curve["property"]), (&json!("Door"), &json!("Charge")));
    assert_eq!(glb.elements(&curve["output"]), [[2.0], [5.0]]);
}

#[test]
fn an_in_between_shape_is_reached_on_the_way_to_the_full_one() {
    let mut fbx = Fbx::default();
    let geometry = fbx.triangle(0, "Face", "") + 1;
    let deformer = fbx.add(geometry, "Deformer", "", "BlendShape", "");
    let channel = fbx.add(deformer, "Deformer", "Smile", "BlendShapeChannel", &array("FullWeights", "25,100"));
    for offset in ["1,0,0", "0,0,1"] {
        fbx.add(channel, "Geometry", "", "Shape", &(array("Indexes", "0") + &array("Vertices", offset)));
    }
    fbx.animate(channel, "DeformPercent", 0.0, 100.0);

    let glb = fbx.cook();

    assert_eq!(glb.json["meshes"][0]["extras"]["targetNames"], json!(["Smile", "Smile@25"]));
    assert!(glb.elements(&glb.first_primitive()["targets"][1]["POSITION"]).contains(&[1.0, 0.0, 0.0]));
    let sampler = &glb.json["animations"][0]["samplers"][0];
    assert_eq!(glb.elements(&sampler["input"]), [[0.0], [0.25], [1.0]]);
    assert_eq!(glb.elements(&sampler["output"]), [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
}

#[test]
fn a_vertex_keeps_as_many_bones_as_the_setting_allows() {
    let mut fbx = Fbx::default();
    let geometry = fbx.triangle(0, "Body", "") + 1;
    let skin = fbx.add(geometry, "Deformer", "", "Skin", "");
    for _ in 0..5 {
        let identity = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
        let body =
            [("Indexes", "0,1,2"), ("Weights", "0.2,0.2,0.2"), ("Transform", identity), ("TransformLink", identity)];
        let cluster =
            fbx.add(skin, "Deformer", "", "Cluster", &body.map(|(name, values)| array(name, values)).concat());
        let bone = fbx.add(0, "Model", "Bone", "LimbNode", "");
        fbx.connections += &format!("C: \"OO\",{bone},{cluster}\n");
    }

    let (four, all) = (fbx.cook(), cook("scene.fbx", fbx.text(), "maxBonesPerVertex: 8"));

    assert_close(four.attribute("WEIGHTS_0")[0], [0.25; 4]);
    assert_close(all.attribute("WEIGHTS_0")[0], [0.2; 4]);
    assert_close(all.attribute("WEIGHTS_1")[0], [0.2, 0.0, 0.0, 0.0]);
}

#[test]
fn a_meshs_own_tangents_and_its_loose_edges_are_kept() {
    let layer = |kind: &str, name: &str, values: &str| {
        let mapping = "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"";
        format!("LayerElement{kind}: 0 {{\n{mapping}\n{}}}\n", array(name, values))
    };
    let member = |kind: &str| format!("LayerElement: {{\nType: \"LayerElement{kind}\"\nTypedIndex: 0\n}}\n");
    let geometry = [
        array("Vertices", "0,0,0,1,0,0,0,1,0"),
        array("PolygonVertexIndex", "0,1,-3,0,-2"),
        layer("Normal", "Normals", "0,0,1"),
        layer("UV", "UV", "0,0"),
        layer("Tangent", "Tangents", "0.6,0.8,0"),
        layer("Binormal", "Binormals", "0.8,-0.6,0"),
        format!("Layer: 0 {{\n{}}}", ["Normal", "UV", "Tangent", "Binormal"].map(member).concat()),
    ];
    let mut fbx = Fbx::default();
    let node = fbx.add(0, "Model", "Kite", "Mesh", "");
    fbx.add(node, "Geometry", "", "Mesh", &geometry.concat());

    let glb = fbx.cook();

    assert_close(glb.attribute("TANGENT")[0], [0.6, 0.8, 0.0, -1.0]);
    assert_eq!(glb.json["meshes"][0]["primitives"][1]["mode"], 1);
}

#[test]
fn a_nurbs_surface_becomes_triangles() {
    let mut fbx = Fbx::default();
    let node = fbx.add(0, "Model", "Sheet", "NurbsSurface", "");
    let surface = [
        "NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 2,2\nForm: \"Open\", \"Open\"\n".to_owned(),
        array("Points", "0,0,0,1,3,0,0,1,0,2,0,1,3,2,0,1"),
        array("KnotVectorU", "0,0,1,1"),
        array("KnotVectorV", "0,0,1,1"),
    ];
    fbx.add(node, "Geometry", "", "NurbsSurface", &surface.concat());

    let glb = fbx.cook();

    assert_eq!(drawn(&glb), ["Sheet"]);
    assert!(glb.attribute("POSITION").contains(&[3.0, 2.0, 0.0]));
}

#[test]
fn a_vertex_cache_is_reported_and_the_mesh_still_cooks() {
    let (project, mut fbx) = (TestProject::new(), Fbx::default());
    let geometry = fbx.triangle(0, "Cloth", "") + 1;
    fbx.add(geometry, "Deformer", "", "VertexCacheDeformer", "");
    project.write("Assets/cloth.fbx", fbx.text());

    assert!(unsupported(&project).contains("vertex cache"));
    assert_eq!(drawn(&Glb::cooked(project.db(), "Assets/cloth.fbx")), ["Cloth"]);
}

#[test]
fn bright_emission_and_an_image_that_cannot_be_decoded_are_kept() {
    let mut fbx = Fbx::default();
    let node = fbx.triangle(0, "Lamp", "");
    let glow = "P: \"EmissiveColor\", \"Color\", \"\", \"A\",1,0.5,0\nP: \"EmissiveFactor\", \"Number\", \"\", \"A\",6";
    let material = fbx.add(node, "Material", "Glow", "", &format!("ShadingModel: \"phong\"\n{}", properties(glow)));
    let texture = fbx.add(material, "Texture", "", "", "RelativeFilename: \"lamp.psd\"");
    fbx.connect_to_property("DiffuseColor");
    fbx.add(texture, "Video", "", "Clip", "RelativeFilename: \"lamp.psd\"\nContent: , \"OEJQUwAB\"");

    let glb = fbx.cook();

    let material = glb.named("materials", "Glow");
    assert_eq!(material["emissiveFactor"], json!([1.0, 0.5, 0.0]));
    assert_eq!(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 6.0);
    let image = glb.at("images", &material["extras"]["textures"]["color"]["image"]);
    assert_eq!(glb.view(&image["bufferView"]), b"8BPS\0\x01");
    assert_eq!(glb.list("textures").len(), 0, "no loader is asked to decode it");
}

#[test]
fn an_orthographic_camera_sees_as_much_as_it_did() {
    let mut fbx = Fbx::default();
    let node = fbx.add(0, "Model", "Top", "Camera", "");
    // A zoom of 1 is 30 units across.
    let camera =
        "P: \"CameraProjectionType\", \"enum\", \"\", \"\",1\nP: \"OrthoZoom\", \"double\", \"Number\", \"\",1";
    fbx.add(node, "NodeAttribute", "", "Camera", &properties(camera));

    assert_eq!(fbx.cook().json["cameras"][0]["orthographic"]["xmag"], 15.0);
}
