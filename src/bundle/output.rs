//! Writing files and folders so that they appear whole or not at all, and replace nothing unasked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempDir};

const DRAFT_PREFIX: &str = ".caplens-";

/// A path to write to.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    replace: bool,
}

impl Output {
    /// Refuses at once, before any work is done, if `path` exists and `replace` is not set.
    pub fn new(path: impl Into<PathBuf>, replace: bool) -> io::Result<Self> {
        let output = Self { path: path.into(), replace };
        if !replace && is_taken(&output.path) {
            return Err(output.exists());
        }
        Ok(output)
    }

    /// The final name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether `path` is the file that is being written, or a draft of it.
    pub fn is_own(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
            || Some(name) == self.path.file_name() && path.canonicalize().ok() == self.path.canonicalize().ok()
    }

    fn exists(&self) -> io::Error {
        let message = format!("{} already exists", self.path.display());
        io::Error::new(io::ErrorKind::AlreadyExists, message)
    }

    fn failed(&self, error: &io::Error) -> io::Error {
        if error.kind() == io::ErrorKind::AlreadyExists {
            return self.exists();
        }
        // The system's own words, without the temporary name that `tempfile` adds.
        let cause = error.to_string();
        let cause = cause.split(" at path").next().unwrap_or_default();
        io::Error::new(error.kind(), format!("cannot write {}: {cause}", self.path.display()))
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn builder(_mode: u32) -> Builder<'static, 'static> {
        let mut builder = Builder::new();
        builder.prefix(DRAFT_PREFIX);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(_mode));
        builder
    }

    /// A temporary file beside the final name, to fill and then [`commit`](Self::commit).
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        Self::builder(0o666).tempfile_in(self.folder()).map_err(|error| self.failed(&error))
    }

    /// Gives a finished draft its final name.
    pub fn commit(&self, draft: NamedTempFile) -> io::Result<()> {
        draft.as_file().sync_all().map_err(|error| self.failed(&error))?;
        let result = if self.replace { draft.persist(&self.path) } else { draft.persist_noclobber(&self.path) };
        result.map(drop).map_err(|failure| self.failed(&failure.error))
    }

    /// Writes a whole file.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.fill(self.draft()?, fill)
    }

    /// Writes a whole file that only its owner can read.
    pub fn write_secret(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = Self::builder(0o600).tempfile_in(self.folder()).map_err(|error| self.failed(&error))?;
        self.fill(draft, |file| file.write_all(bytes))
    }

    fn fill(&self, draft: NamedTempFile, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut buffered = io::BufWriter::with_capacity(256 << 10, draft.as_file());
        fill(&mut buffered).and_then(|()| buffered.flush()).map_err(|error| self.failed(&error))?;
        drop(buffered);
        self.commit(draft)
    }

    /// Writes a whole folder. Replacing overwrites files of the same name and deletes no others.
    pub fn write_folder(&self, fill: impl FnOnce(&Folder) -> io::Result<()>) -> io::Result<()> {
        let draft = Self::builder(0o777).tempdir_in(self.folder()).map_err(|error| self.failed(&error))?;
        let folder = Folder(draft);
        fill(&folder)
            .and_then(|()| move_into(folder.0.path(), &self.path, self.replace))
            .map_err(|error| self.failed(&error))
    }
}

/// Whether writing here would replace something. An empty folder is nothing.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|it| !it.is_dir() || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()))
}

/// Never follows a link at the target: the link itself is what gets replaced.
fn move_into(from: &Path, to: &Path, replace: bool) -> io::Result<()> {
    match to.symlink_metadata() {
        Ok(_) if !replace && is_taken(to) => Err(io::ErrorKind::AlreadyExists.into()),
        Ok(existing) if existing.is_dir() && from.is_dir() => fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            move_into(&from.join(&name), &to.join(&name), replace)
        }),
        Ok(_) if from.is_dir() => fs::remove_file(to).and_then(|()| fs::rename(from, to)),
        _ => fs::rename(from, to),
    }
}

/// A folder that is being written.
pub struct Folder(TempDir);

impl Folder {
    /// Where it is until it is complete.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Adds a file. A `path` that could leave the folder is refused.
    pub fn add(&self, path: &str, mut content: impl io::BufRead) -> io::Result<()> {
        super::check_path(path).map_err(|why| io::Error::other(format!("the path {path} {why}")))?;
        let target = self.path().join(path);
        let create = || fs::File::create_new(&target);
        let mut file = create().or_else(|_| {
            fs::create_dir_all(target.parent().unwrap_or(self.path()))?;
            create()
        })?;
        super::drain(&mut content, |bytes| file.write_all(bytes))
    }
}
