//! Random renames in random programs are refused, or keep the bytes of every build.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bytestring::ByteString;
use fastrand::Rng;
use gcnls_object::{IncludeError, Includes, Options, Request};

use super::Editor;
use crate::support::Project;

const SYMBOLS: [&str; 8] = ["tile", "rows", "n", "lds", "glc", "w_a", "w_b", "at1"];
const MACROS: [&str; 4] = ["emit", "pick", "s_sleep", "s_sethalt"];
const PARAMETERS: [&str; 3] = ["x", "n", "offset"];
/// The symbols that a build sets, or does not.
const SWITCHES: [&str; 3] = ["ONE", "TWO", "DEBUG"];
const HOSTILE: &str =
    "DEBUG ONE extern HW_REG_STATUS x n tile w_a w_c at0 at2 a s_nop emit offen seen_tile";
const PROGRAMS: [&str; 2] = ["k.s", "other.s"];

type Texts = BTreeMap<String, String>;

struct Writer {
    rng: Rng,
    /// The macros that may be called.
    defined: Vec<&'static str>,
    parameter: Option<&'static str>,
}

impl Writer {
    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    /// A symbol, or a parameter that stands for one.
    fn value(&mut self) -> String {
        match self.parameter {
            Some(parameter) if self.rng.bool() => format!("\\{parameter}"),
            _ => self.one_of(&SYMBOLS).to_owned(),
        }
    }

    fn lines(&mut self, depth: usize) -> String {
        let count = self.rng.usize(1..4);
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let (value, symbol) = (self.value(), self.one_of(&SYMBOLS));
        match self.rng.usize(..if depth == 0 { 11 } else { 18 }) {
            0 => format!("s_mov_b32 s0, {value}"),
            1 => format!("v_mov_b32 v[{value}], {symbol}+1"),
            2 => format!("buffer_load_dword v1, s[0:3], {value} offen glc lds"),
            3 => format!("s_getreg_b32 s0, hwreg({value})"),
            4 => format!("ds_read_b32 v0, v1 offset:{value}"),
            5 => format!(".set {value}, ({symbol} + 1) & 15"),
            6 => format!("{} {value}", self.one_of(&MACROS[2..])),
            7..=9 if !self.defined.is_empty() => {
                format!("{} {value}", self.one_of(&self.defined.clone()))
            }
            7..=10 => self.rare_statement(&value, symbol),
            11..=13 => {
                let test = self.one_of(&[".ifdef", ".ifndef"]);
                let (switch, first) = (self.one_of(&SWITCHES), self.lines(depth - 1));
                format!(
                    "{test} {switch}\n{first}.else\n{}.endif",
                    self.lines(depth - 1)
                )
            }
            14 => format!(".if {value} > 3\n{}.endif", self.lines(depth - 1)),
            15 => format!(".rept 2\n{}.endr", self.lines(depth - 1)),
            16 => format!(".irp each, {value}, {symbol}\ns_nop \\each\n.endr"),
            _ => format!(".ifc {value}, {symbol}\n{}.endif", self.lines(depth - 1)),
        }
    }

    fn rare_statement(&mut self, value: &str, symbol: &str) -> String {
        match self.rng.usize(..7) {
            0 => ".irp end, a, b\ns_nop w_\\end\n.endr".to_owned(),
            1 => format!(".ifndef seen_{value}\nseen_{value} = 1\ns_nop 7\n.endif"),
            2 => format!(".ifeqs \"{value}\", \"{symbol}\"\ns_nop 6\n.endif"),
            3 => format!(".ascii \"{value}\"\n.p2align 2"),
            4 if self.parameter.is_some() => "at\\@ = 9".to_owned(),
            5 => ".long extern".to_owned(),
            _ => format!(".long {value}"),
        }
    }

    fn definition(&mut self, name: &'static str) -> String {
        let parameter = self.one_of(&PARAMETERS);
        self.parameter = Some(parameter);
        // A macro with a mnemonic's name must not come to call itself.
        let body = match MACROS[2..].contains(&name) {
            true => format!("s_nop {}\n", self.value()),
            false => self.lines(1),
        };
        self.parameter = None;
        format!(".macro {name} {parameter}\n{body}.endm\n")
    }

    fn program(&mut self) -> String {
        let mut text = format!(".include \"h.inc\"\n{}", self.lines(2));
        let shadow = self.one_of(&MACROS[2..]);
        let (definition, lines) = (self.definition(shadow), self.lines(1));
        text += &match self.rng.usize(..4) {
            0 => format!(".ifdef ONE\n{definition}.endif\n{lines}"),
            1 => format!("{definition}{lines}.purgem {shadow}\n"),
            2 => definition + &lines,
            _ => ".ifdef TWO\n.include \"late.inc\"\n.endif\n".to_owned(),
        };
        text + &self.lines(1)
    }

    fn project(seed: u64) -> Texts {
        let mut writer = Writer {
            rng: Rng::with_seed(seed),
            defined: Vec::new(),
            parameter: None,
        };
        let values = SYMBOLS.iter().zip(1..);
        let mut header =
            String::from_iter(values.map(|(name, value)| format!("{name} = {value}\n")));
        for name in &MACROS[..2] {
            header += &writer.definition(name);
            writer.defined.push(name);
        }
        let mut texts = Texts::from([
            ("h.inc".into(), header),
            ("late.inc".into(), writer.lines(1)),
        ]);
        texts.extend(PROGRAMS.map(|name| (name.to_owned(), writer.program())));
        texts
    }
}

struct Files<'a>(&'a Texts);

impl Includes for Files<'_> {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        Ok((request.name.into(), self.0[request.name].as_str().into()))
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

/// The bytes of each program under each choice of switches; `None` where it does not build.
fn builds(texts: &Texts) -> Vec<Option<Vec<u8>>> {
    let mut builds = Vec::new();
    for choice in 0..1 << SWITCHES.len() {
        let mut options = Options::default();
        options.forced.targets.push("gfx90a".parse().unwrap());
        let set = (SWITCHES.iter().enumerate()).filter(|(bit, _)| choice >> bit & 1 == 1);
        options.defines = set.map(|(_, name)| ((*name).to_owned(), 1)).collect();
        builds.extend(PROGRAMS.map(|name| {
            let built = gcnls_object::assemble_file(&texts[name], &options, &Files(texts));
            (!built.has_errors()).then_some(built.text().to_vec())
        }));
    }
    builds
}

/// The texts with the cursor on one of the names.
fn with_cursor(texts: &Texts, rng: &mut Rng) -> Texts {
    let mut places = Vec::new();
    for file in ["h.inc", "k.s"] {
        let mut start = 0;
        for word in texts[file].split(|it| !gcnls_syntax::is_name_character(it)) {
            if [&SYMBOLS[..], &MACROS, &PARAMETERS]
                .concat()
                .contains(&word)
            {
                places.push((file, start));
            }
            start += word.len() + 1;
        }
    }
    let (file, start) = places[rng.usize(..places.len())];
    let mut marked = texts.clone();
    marked.get_mut(file).unwrap().insert(start, '^');
    marked
}

#[test]
fn a_rename_is_refused_or_keeps_the_bytes_of_every_build() {
    const SEEDS: u64 = 100;
    let project = Project::new(&[]);
    let mut editor = Editor::new(&project);
    let (mut harmless, mut hostile, mut built) = (0, 0, 0);
    for seed in 0..SEEDS {
        let (texts, mut rng) = (Writer::project(seed), Rng::with_seed(!seed));
        let before = builds(&texts);
        built += u64::from(before.iter().all(Option::is_some));
        let marked = with_cursor(&texts, &mut rng);
        let files = marked.iter().map(|(name, text)| (&**name, &**text));
        editor.load(&project, &Vec::from_iter(files));
        let trap = rng.choice(Vec::from_iter(HOSTILE.split(' '))).unwrap();
        for (new, accepted) in [("fresh", &mut harmless), (trap, &mut hostile)] {
            if let Ok(after) = editor.rename(new) {
                assert!(
                    builds(&after) == before,
                    "seed {seed}, `{new}`: {marked:#?}"
                );
                *accepted += u64::from(after != texts);
            }
        }
    }
    eprintln!(
        "of {SEEDS}: {built} build, {harmless} harmless and {hostile} hostile names accepted"
    );
    assert!(built > SEEDS * 3 / 4 && harmless > SEEDS / 2 && hostile > SEEDS / 10);
}
