//! The findings that a project has accepted. Each is known by its file, its code and the text of its
//! line, so it stays accepted when lines move.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcnls_diagnostics::Code;
use gcnls_driver::encoding;
use serde::{Deserialize, Serialize};

use super::{input, json};
use crate::disk::DISK;
use crate::save;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    /// From the baseline's folder.
    file: String,
    code: String,
    /// With each run of white space as one space.
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    counts: BTreeMap<Key, usize>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline, String> {
        let name = input::name(path);
        let bytes = DISK
            .read(path)
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        let mut baseline = Baseline::empty(path);
        for record in
            serde_json::Deserializer::from_str(&encoding::decode(bytes).text).into_iter::<Record>()
        {
            let record = record.map_err(|error| format!("{name} is no baseline: {error}"))?;
            let count = baseline.counts.entry(record.key).or_default();
            *count = count.saturating_add(record.count);
        }
        Ok(baseline)
    }

    /// One to be written to `path`, which may hold nothing but an earlier baseline.
    pub fn replacing(path: &Path) -> Result<Baseline, String> {
        if path.exists() {
            Baseline::read(path).map_err(|error| format!("{error}; it is left as it is"))?;
        }
        Ok(Baseline::empty(path))
    }

    fn empty(path: &Path) -> Baseline {
        Baseline {
            path: path.to_owned(),
            folder: DISK.real_path(path).with_file_name(""),
            counts: BTreeMap::new(),
        }
    }

    fn key(&self, file: Option<&Path>, code: Code, line: &str) -> Key {
        let relative = file.and_then(|it| pathdiff::diff_paths(it, &self.folder));
        Key {
            file: input::portable(&relative.unwrap_or_default().to_string_lossy()),
            code: code.name().to_owned(),
            text: Vec::from_iter(line.split_whitespace()).join(" "),
        }
    }

    pub fn add(&mut self, file: Option<&Path>, code: Code, line: &str) {
        *self.counts.entry(self.key(file, code, line)).or_default() += 1;
    }

    /// Whether a finding is listed. Each entry stands for only as many as it counts.
    pub fn take(&mut self, file: Option<&Path>, code: Code, line: &str) -> bool {
        let key = self.key(file, code, line);
        let count = self.counts.get_mut(&key).filter(|it| **it > 0);
        count.map(|it| *it -= 1).is_some()
    }

    pub fn write(self) -> Result<(), String> {
        let lines = self
            .counts
            .into_iter()
            .map(|(key, count)| json::record(&Record { key, count }) + "\n");
        save::whole(&self.path, String::from_iter(lines).as_bytes())
            .map_err(|error| format!("cannot write {}: {error}", input::name(&self.path)))
    }
}
