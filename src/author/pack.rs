//! Between a bundle folder and a `.cap` file.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Invalid, publish};
use crate::bundle::{self, ArchiveWriter, Fault, File, Meter, Output, Visitor};
use crate::cap::layout;
use crate::export::files::Files;
use crate::verify::{Finding, Report};

/// Packs a folder in one streaming pass. Also returns the Finder files that were left out.
pub fn pack(folder: &Path, output: &Output) -> Result<(Report, Vec<String>)> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    ensure!(
        folder.join(layout::MANIFEST).exists(),
        "{} has no {}; to make a bundle, see `caplens build`",
        folder.display(),
        layout::MANIFEST
    );
    let mut left_out = Vec::new();
    let report = publish(output, |archive| {
        let mut packer = Packer {
            archive: ArchiveWriter::new(archive)?,
            folder,
            output,
            left_out: &mut left_out,
            faults: Vec::new(),
        };
        bundle::read(&folder.into(), false, &Meter::default(), &mut packer)?;
        ensure!(packer.faults.is_empty(), Invalid(packer.faults));
        Ok(packer.archive.finish().map(drop)?)
    })?;
    Ok((report, left_out))
}

struct Packer<'a, W: Write> {
    archive: ArchiveWriter<W>,
    folder: &'a Path,
    output: &'a Output,
    left_out: &'a mut Vec<String>,
    faults: Vec<Finding>,
}

impl<W: Write> Visitor for Packer<'_, W> {
    fn file(&mut self, file: File<'_>) -> io::Result<()> {
        if layout::is_desktop_litter(file.path) {
            self.left_out.push(file.path.into());
        } else if !self.output.is_own(&self.folder.join(file.path)) {
            self.archive.add(file.path, file.size, file.body)?;
        }
        Ok(())
    }

    fn fault(&mut self, fault: Fault) {
        self.faults.push(fault.into());
    }
}

/// Writes a bundle without errors out as a folder, and verifies that folder.
pub fn unpack(report: &Report, output: &Output) -> Result<()> {
    Invalid::unless_valid(report)?;
    Ok(output.write_folder(|folder| {
        Files::of(&report.set).write_folder(folder)?;
        Invalid::unless_valid(&Report::open(folder.path())?).map_err(io::Error::other)
    })?)
}
