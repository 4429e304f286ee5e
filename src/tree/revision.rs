//! A git revision as a tree of files, read from the object store with nothing checked out.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Content, FileType, Files, Folder, Metadata, SMALL_FILE, git};
use crate::model::listing::Stamp;
use crate::model::{Error, Hash, Result};

struct Object {
    file_type: FileType,
    id: String,
}

impl Object {
    /// The object id stands in for the stamp, so a second revision is an ordinary incremental pass.
    fn metadata(&self) -> Metadata {
        let id = Hash::of(self.id.as_bytes()).as_bytes().first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        Metadata {
            file_type: self.file_type,
            stamp: Stamp::of(&[id]),
            id,
            modified: Duration::ZERO,
            changed: Duration::ZERO,
        }
    }
}

#[derive(Default)]
struct Tree(BTreeMap<String, Object>);

pub(crate) struct Revision {
    folders: HashMap<String, Tree>,
    cat_file: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Revision {
    /// The part of `revision` that lies under `root`.
    pub fn open(root: &Path, revision: &str) -> Result<Self> {
        if git::Git::find(root).is_none() {
            return Err(Error::Git(format!("{} is not in a git repository, so it has no revisions", root.display())));
        }
        let unknown = |_| Error::Git(format!("git knows no revision `{revision}`; in a shallow clone, fetch it first"));
        let name = format!("{revision}^{{tree}}");
        let commit =
            git::run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name], &[]).map_err(unknown)?;
        let listed = git::run(root, &["ls-tree", "-r", "-z", String::from_utf8_lossy(&commit).trim()], &[])?;

        let mut folders: HashMap<String, Tree> = HashMap::from([(String::new(), Tree::default())]);
        for line in listed.split(|&byte| byte == 0).filter_map(|line| std::str::from_utf8(line).ok()) {
            let Some((fields, mut path)) = line.split_once('\t') else { continue };
            let file_type = match fields.split(' ').next() {
                Some("120000") => FileType::Link,
                Some("160000") => FileType::Folder,
                _ => FileType::File,
            };
            if file_type == FileType::Folder {
                folders.entry(path.to_owned()).or_default();
            }
            let mut object = Object { file_type, id: fields.rsplit(' ').next().unwrap_or_default().to_owned() };
            loop {
                let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                let was_known = folders.contains_key(folder);
                folders.entry(folder.to_owned()).or_default().0.insert(name.to_owned(), object);
                if was_known {
                    break;
                }
                (path, object) = (folder, Object { file_type: FileType::Folder, id: String::new() });
            }
        }

        let mut command = git::command(root);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(git::not_started)?;
        let output = child.stdout.take().ok_or_else(|| git::not_started(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { folders, cat_file: Mutex::new((child, BufReader::new(output))) })
    }

    fn object(&self, path: &str) -> io::Result<&Object> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.folders.get(folder).and_then(|tree| tree.0.get(name)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Files for Revision {
    fn folder(&self, path: &str) -> io::Result<Box<dyn Folder + '_>> {
        Ok(Box::new(self.folders.get(path).ok_or(io::ErrorKind::NotFound)?))
    }

    fn stat(&self, path: &str) -> io::Result<Metadata> {
        self.object(path).map(Object::metadata)
    }

    fn open(&self, path: &str) -> io::Result<Content> {
        let object = self.object(path)?;
        if object.file_type != FileType::File {
            return Err(io::Error::other("it is not a regular file"));
        }
        let (child, output) = &mut *self.cat_file.lock();
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{}\n", object.id).as_bytes())?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have its content; fetch it first"))?;
        let content = if size > SMALL_FILE {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut output.take(size), &mut file)?;
            file.rewind()?;
            Content::Large(file, size)
        } else {
            let mut bytes = vec![0; size as usize];
            output.read_exact(&mut bytes)?;
            Content::Small(bytes)
        };
        output.read_exact(&mut [0])?;
        Ok(content)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Some(path.to_owned())
    }

    fn is_working_tree(&self) -> bool {
        false
    }
}

impl Folder for &Tree {
    fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata { stamp: Stamp::UNTRUSTED, ..Object { file_type: FileType::Folder, id: String::new() }.metadata() })
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        Ok(self.0.keys().map(OsString::from).collect())
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        self.0.get(name).map(Object::metadata).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        let (child, _) = self.cat_file.get_mut();
        let _ = child.kill();
        let _ = child.wait();
    }
}
