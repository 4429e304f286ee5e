//! A git revision as a tree of files, read from the object store with nothing checked out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Content, FileType, Files, Folder, Metadata, NotCheckedOut, SMALL_FILE, git};
use crate::model::listing::{Stamp, child};
use crate::model::{Error, Hash, Result};

struct Object {
    file_type: FileType,
    id: String,
    /// Which of the revision's readers has it.
    reader: usize,
}

impl Object {
    fn folder() -> Self {
        Self { file_type: FileType::Folder, id: String::new(), reader: 0 }
    }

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
    /// A `git cat-file` for the project's repository, and one for each submodule.
    readers: Vec<Mutex<(Child, BufReader<ChildStdout>)>>,
    /// The submodules that are not cloned, and so seem empty.
    absent_submodules: HashSet<String>,
}

impl Revision {
    /// The part of `revision` that lies under `root`, with the commits of submodules that it names.
    pub fn open(root: &Path, revision: &str) -> Result<Self> {
        Self::open_part(root, revision, [""])
    }

    /// Has at least the files and folders at `paths`, the folders above them, and the submodules.
    pub fn open_part<'a>(root: &Path, revision: &str, paths: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let tree = Self::require(root, revision)?;
        let folders = HashMap::from([(String::new(), Tree::default())]);
        let mut files = Self { folders, readers: Vec::new(), absent_submodules: HashSet::new() };
        let mut wanted = git::Git::find(root).map(|git| git.submodules()).unwrap_or_default();
        wanted.extend(paths.into_iter().map(str::to_owned));
        if !wanted.is_empty() {
            files.add_repository(root, "", &tree, &git::pathspecs(wanted.iter().map(String::as_str)))?;
        }
        Ok(files)
    }

    /// The id of the tree of `revision`, or an error that says why there is none.
    pub fn require(root: &Path, revision: &str) -> Result<String> {
        if git::Git::find(root).is_none() {
            return Err(Error::Git(format!("{} is not in a git repository, so it has no revisions", root.display())));
        }
        tree_of(root, revision)?.ok_or_else(|| {
            Error::Git(format!("git knows no revision `{revision}`; in a shallow clone, fetch it first"))
        })
    }

    /// Adds `tree`, of the repository that is checked out at `folder` in the project.
    fn add_repository(&mut self, root: &Path, folder: &str, tree: &str, pathspecs: &[String]) -> Result<()> {
        let checkout = root.join(folder);
        let mut arguments = vec!["ls-tree", "-r", "-t", "-z", tree, "--"];
        arguments.extend(pathspecs.iter().map(String::as_str));
        let listed = git::run(&checkout, &arguments, &[])?;
        let mut command = git::command(&checkout);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().map_err(git::not_started)?;
        let output = process.stdout.take().ok_or_else(|| git::not_started(io::ErrorKind::BrokenPipe.into()))?;
        let reader = self.readers.len();
        self.readers.push(Mutex::new((process, BufReader::new(output))));

        for line in git::lines(&listed) {
            // Those that end in a slash are the folder itself, and the ones above it.
            let Some((fields, path)) = line.split_once('\t').filter(|_| !line.ends_with('/')) else { continue };
            let path = child(folder, path);
            let id = fields.rsplit(' ').next().unwrap_or_default();
            let file_type = match fields.split(' ').next() {
                Some("040000") => {
                    self.folders.entry(path.clone()).or_default();
                    self.add_object(&path, Object::folder());
                    continue;
                }
                Some(git::LINK_MODE) => FileType::Link,
                Some(git::SUBMODULE_MODE) => FileType::Folder,
                _ => FileType::File,
            };
            self.add_object(&path, Object { file_type, id: id.to_owned(), reader });
            if file_type == FileType::Folder {
                self.add_submodule(root, &path, id)?;
            }
        }
        Ok(())
    }

    fn add_submodule(&mut self, root: &Path, path: &str, commit: &str) -> Result<()> {
        self.folders.entry(path.to_owned()).or_default();
        if !root.join(path).join(".git").exists() {
            self.absent_submodules.insert(git::composed(path).into_owned());
            return Ok(());
        }
        match tree_of(&root.join(path), commit)? {
            Some(tree) => self.add_repository(root, path, &tree, &[]),
            None => Err(Error::Git(format!("the submodule {path} lacks commit {commit}; run `git fetch` in it"))),
        }
    }

    /// Adds the folders above it too.
    fn add_object(&mut self, mut path: &str, mut object: Object) {
        loop {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let was_known = self.folders.contains_key(folder);
            self.folders.entry(folder.to_owned()).or_default().0.insert(name.to_owned(), object);
            if was_known {
                return;
            }
            path = folder;
            object = Object::folder();
        }
    }

    fn object(&self, path: &str) -> io::Result<&Object> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.folders.get(folder).and_then(|tree| tree.0.get(name)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

fn tree_of(checkout: &Path, revision: &str) -> Result<Option<String>> {
    git::look_up(checkout, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")])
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
        let (process, output) = &mut *self.readers[object.reader].lock();
        process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{}\n", object.id).as_bytes())?;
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

    fn not_checked_out(&self) -> NotCheckedOut {
        NotCheckedOut::of_submodules(self.absent_submodules.clone())
    }

    fn is_working_tree(&self) -> bool {
        false
    }
}

impl Folder for &Tree {
    fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata { stamp: Stamp::UNTRUSTED, ..Object::folder().metadata() })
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
        for (process, _) in self.readers.iter_mut().map(Mutex::get_mut) {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}
