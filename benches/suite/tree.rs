//! Makes a project of small, valid, distinct assets: the same one each time, for a given size.
//!
//! Folders hold about 25 assets and lie three to six deep. Models and materials each use up to
//! three textures, picked by a Zipf law, so a few textures have thousands of users and most have
//! one or two.

mod content;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use rayon::prelude::*;

pub use content::png;

const AREAS: &str = "Characters Effects Environment Interface Levels Props Vehicles Weapons";
const THEMES: &str =
    "Castle Arctic Badlands Caves Coast Crypt Desert Docks Farm Forest Glacier Jungle Mine Ruins Swamp Town";
const SETS: &str = "Common Hero Kit Variants";
const LOOKS: &str = "aged ancient bent bronze burnt chipped coiled cracked damp dusty faded frozen giant golden hollow \
    iron jagged long mossy narrow oaken pale plain ragged royal rusty scorched short silver spiked tall tiny torn woven";
const THINGS: &str = "anchor apple arrow axe barrel basket bed bell boot bottle bridge bucket cage candle cart chain \
    chest cloak coin crate crow door drum fence flag gate glove helmet horse key ladder lamp mace mask oven pillar pot \
    rock roof rope saddle shelf shield sign skull spear stool sword table tent torch tree wall wheel window wolf";
const MAPS: &str = "albedo emissive normal occlusion roughness";
const LABELS: &str = "approved dlc final hero legacy mobile outsourced placeholder review wip";

#[derive(Clone, Copy, PartialEq)]
pub enum Sidecars {
    With,
    Without,
}

#[derive(Clone)]
pub struct Tree {
    pub root: PathBuf,
    pub assets: usize,
    /// The path of every texture from the root, those likely to have most users first.
    pub textures: Vec<String>,
}

impl Tree {
    pub fn make(root: PathBuf, assets: usize, sidecars: Sidecars) -> Self {
        let mut rng = Rng::with_seed(1);
        let folders = plan(&mut rng, assets);
        let mut textures: Vec<String> = folders
            .iter()
            .flat_map(|folder| folder.names.iter().map(|name| format!("{}/{name}", folder.path)))
            .filter(|path| path.ends_with(".png"))
            .collect();
        rng.shuffle(&mut textures);
        let tree = Self { root, assets, textures };
        folders.par_iter().for_each(|folder| tree.write(folder, sidecars));
        tree
    }

    /// A texture with the handful of users that most have.
    pub fn usual_texture(&self) -> &str {
        &self.textures[self.textures.len() / 50]
    }

    fn write(&self, folder: &Folder, sidecars: Sidecars) {
        let directory = self.root.join(&folder.path);
        fs::create_dir_all(&directory).expect("the scratch folder is writable");
        let write = |name: &str, bytes: &[u8]| fs::write(directory.join(name), bytes).expect("the disk has room");
        let up = "../".repeat(folder.path.matches('/').count());
        for (name, serial) in folder.names.iter().zip(folder.first_serial..) {
            let mut rng = Rng::with_seed(u64::from(serial) << 16);
            let mut textures = || -> Vec<String> {
                let mut zipf = || (self.textures.len() as f64).powf(rng.f64()) as usize - 1;
                [zipf(), zipf(), zipf()].map(|rank| self.textures[rank].replacen("Assets/", &up, 1)).into()
            };
            let bytes = match name.rsplit_once('.') {
                Some((_, "png")) => content::png(serial),
                Some((_, "wav")) => content::wav(serial),
                Some((_, "bin")) => content::buffer(serial),
                Some((stem, "gltf")) => content::gltf(stem, serial + 1, &textures()),
                Some((stem, "obj")) => content::obj(stem, serial),
                Some((stem, "mtl")) => content::mtl(stem, serial, &textures()),
                _ => format!("{{\"id\": {serial}, \"name\": \"{name}\"}}").into_bytes(),
            };
            write(name, &bytes);
            if sidecars == Sidecars::With {
                let guid = assetdb::Guid::from_bytes(rng.u128(..).to_be_bytes());
                let mut labels: Vec<_> = (0..rng.usize(0..=3)).map(|_| pick(&mut rng, LABELS)).collect();
                labels.sort_unstable();
                labels.dedup();
                write(&format!("{name}.gmeta"), format!("guid: {guid}\nlabels: [{}]\n", labels.join(", ")).as_bytes());
            }
        }
    }
}

struct Folder {
    path: String,
    names: Vec<String>,
    first_serial: u32,
}

fn plan(rng: &mut Rng, assets: usize) -> Vec<Folder> {
    let (mut folders, mut parents, mut taken) = (Vec::new(), Vec::<String>::new(), HashSet::new());
    let mut planned = 0;
    while planned < assets {
        if parents.is_empty() || rng.u8(..5) == 0 {
            let theme = pick(rng, THEMES);
            let mut parent = format!("Assets/{}/{theme}", pick(rng, AREAS));
            (0..rng.u8(..4)).for_each(|_| parent.extend(["/", pick(rng, SETS)]));
            parents.push(parent);
        }
        // The stride spreads the kinds evenly, and starts with textures, which models need.
        let (kind, extensions): (_, &[&str]) = match folders.len() * 37 % 100 {
            0..40 => ("Textures", &["png"]),
            40..74 => ("Models", &["gltf", "bin"]),
            74..84 => ("Meshes", &["obj", "mtl"]),
            84..94 => ("Audio", &["wav"]),
            _ => ("Data", &["json"]),
        };
        let path = format!("{}/{}_{kind}", parents[rng.usize(..parents.len())], pick(rng, LOOKS));
        if !taken.insert(path.clone()) {
            continue;
        }
        let (count, mut names) =
            (rng.usize(15..=35).next_multiple_of(extensions.len()).min(assets - planned), Vec::new());
        while names.len() < count {
            let mut stem = format!("{}_{}_{:02}", pick(rng, LOOKS), pick(rng, THINGS), names.len());
            if kind == "Textures" {
                stem.extend(["_", pick(rng, MAPS)]);
            }
            let extensions = if names.len() + extensions.len() <= count { extensions } else { &["json"] };
            names.extend(extensions.iter().map(|extension| format!("{stem}.{extension}")));
        }
        folders.push(Folder { path, names, first_serial: planned as u32 });
        planned += count;
    }
    folders
}

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    let words: Vec<_> = words.split_whitespace().collect();
    words[rng.usize(..words.len())]
}
