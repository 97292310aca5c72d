//! Expands the macros within one asm statement, for a set of builds.

use super::builds::{Builds, Truth};
use super::lexer::{Kind, Token, closing, text_at, word_at};
use super::preprocess::{File, Macro};

const MAX_DEPTH: usize = 32;
/// The work that one use of a macro may cause, in tokens and bytes.
const MAX_WORK: usize = 1 << 17;

pub struct Expander<'f, 'a> {
    pub file: &'f File<'a>,
    pub builds: Builds,
    pub arm: u32,
    pub position: usize,
    /// The `#define` that the statement is in. Its parameters are unknown.
    pub within: Option<&'f Macro<'a>>,
    /// Some of `builds`, if the text is known for them and differs for the others.
    pub split: Option<Builds>,
    active: Vec<&'a str>,
    work: usize,
}

enum Meaning<'f, 'a> {
    NotDefinedHere,
    Unknown,
    Macro(&'f Macro<'a>),
}

impl<'f, 'a> Expander<'f, 'a> {
    pub fn new(
        file: &'f File<'a>,
        keyword: &Token,
        builds: Builds,
        within: Option<&'f Macro<'a>>,
    ) -> Self {
        Expander {
            file,
            builds,
            arm: keyword.arm,
            position: keyword.start,
            within,
            split: None,
            active: Vec::new(),
            work: 0,
        }
    }

    pub fn statement(&mut self, tokens: &[Token<'a>]) -> Vec<Token<'a>> {
        let parameters = self.within.and_then(|within| within.parameters.as_deref());
        let mut live = Vec::with_capacity(tokens.len());
        for &token in tokens {
            let is_compiled = match token.arm == self.arm {
                true => Some(true),
                false => self.decide(self.file.visibility(token.arm, self.arm)),
            };
            let is_parameter = parameters.is_some_and(|names| names.contains(&token.text));
            match is_compiled {
                Some(false) => {}
                Some(true) if !is_parameter && !matches!(token.text, "#" | "##") => {
                    live.push(token)
                }
                _ => live.push(opaque(token)),
            }
        }
        let mut output = Vec::with_capacity(live.len());
        self.expand(&live, 0, &mut output);
        output
    }

    /// Whether something holds in all of the builds, or in none.
    fn decide(&mut self, truth: Truth) -> Option<bool> {
        if truth.must.covers(self.builds) {
            return Some(true);
        }
        if !truth.may.meets(self.builds) {
            return Some(false);
        }
        let parts = [truth.must & self.builds, self.builds - truth.may];
        self.split = self
            .split
            .or(parts.into_iter().find(|part| !part.is_empty()));
        None
    }

    fn meaning(&mut self, name: &str) -> Meaning<'f, 'a> {
        let file = self.file;
        let Some(all) = file.macros.get(name) else {
            return Meaning::NotDefinedHere;
        };
        // A macro's body is expanded where it is used, which may be after a later definition.
        let is_defined_later = all.last().is_some_and(|last| last.position > self.position);
        if self.within.is_some() && is_defined_later {
            return Meaning::Unknown;
        }
        let (definitions, is_all) = file.definitions(name, self.position);
        for definition in definitions {
            match self.decide(file.visibility(definition.arm, self.arm)) {
                _ if !file.spend(1) => return Meaning::Unknown,
                Some(false) => {}
                Some(true) => {
                    let meaning = definition.meaning.as_ref();
                    return meaning.map_or(Meaning::NotDefinedHere, Meaning::Macro);
                }
                None => return Meaning::Unknown,
            }
        }
        if is_all {
            Meaning::NotDefinedHere
        } else {
            Meaning::Unknown
        }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work <= MAX_WORK && self.file.spend(work)).then_some(())
    }

    /// Fails past a limit; the outermost use of a macro then becomes opaque as a whole.
    fn expand(
        &mut self,
        tokens: &[Token<'a>],
        depth: usize,
        output: &mut Vec<Token<'a>>,
    ) -> Option<()> {
        let mut index = 0;
        while let Some(&token) = tokens.get(index) {
            let meaning = match word_at(tokens, index) {
                Some(name) if !self.active.contains(&name) => self.meaning(name),
                _ => Meaning::NotDefinedHere,
            };
            index += 1;
            let definition = match meaning {
                Meaning::Macro(found)
                    if found.parameters.is_none() || text_at(tokens, index) == "(" =>
                {
                    found
                }
                Meaning::Unknown => {
                    output.push(opaque(token));
                    continue;
                }
                _ => {
                    output.push(token);
                    continue;
                }
            };
            let mut arguments = &tokens[..0];
            if definition.parameters.is_some() {
                let Some(close) = closing(tokens, index, usize::MAX) else {
                    output.extend(tokens[index - 1..].iter().copied().map(opaque));
                    break;
                };
                arguments = &tokens[index + 1..close];
                index = close + 1;
            }
            let first = output.len();
            if depth == 0 {
                self.work = 0;
            }
            let done = self.replace(&token, definition, arguments, depth + 1, output);
            if depth > 0 {
                done?;
                continue;
            }
            if done.is_none() {
                output.truncate(first);
                output.push(opaque(token));
            }
            for expanded in &mut output[first..] {
                expanded.start = token.start;
                expanded.end = tokens[index - 1].end;
                expanded.arm = token.arm;
                expanded.is_expanded = true;
            }
        }
        Some(())
    }

    fn replace(
        &mut self,
        name: &Token<'a>,
        definition: &Macro<'a>,
        arguments: &[Token<'a>],
        depth: usize,
        output: &mut Vec<Token<'a>>,
    ) -> Option<()> {
        (depth <= MAX_DEPTH).then_some(())?;
        self.spend(1 + arguments.len() + definition.body.len())?;
        let names = definition.parameters.as_deref().unwrap_or_default();
        let arguments = split_arguments(arguments, names.len());
        let argument = |token: &Token| {
            let index = names.iter().position(|name| *name == token.text)?;
            Some(arguments.get(index).copied().unwrap_or_default())
        };
        let mut replaced: Vec<Token> = Vec::new();
        let mut body = definition.body.iter();
        while let Some(token) = body.next() {
            let first = replaced.len();
            match (token.text, argument(token)) {
                ("#", _) => stringify(token, argument(body.next()?)?, &mut replaced),
                ("##" | "__VA_OPT__", _) => return None,
                (_, Some(argument)) => {
                    self.expand(argument, depth, &mut replaced)?;
                    // An included file may define what is left, so `#` cannot tell its text.
                    for token in &mut replaced[first..] {
                        token.is_expanded = true;
                    }
                }
                (_, None) => replaced.push(Token {
                    is_expanded: false,
                    ..*token
                }),
            }
            if let Some(start) = replaced.get_mut(first).filter(|_| token.text != "#") {
                start.follows_space = token.follows_space;
            }
            self.spend(replaced[first..].iter().map(|token| token.text.len()).sum())?;
        }
        self.active.push(name.text);
        let first = output.len();
        let done = self.expand(&replaced, depth, output);
        self.active.pop();
        if let Some(start) = output.get_mut(first) {
            start.follows_space = name.follows_space;
        }
        done
    }
}

fn opaque(token: Token) -> Token {
    Token {
        kind: Kind::Opaque,
        ..token
    }
}

/// The last of `count` arguments takes the rest, as `__VA_ARGS__` does.
fn split_arguments<'t, 'a>(tokens: &'t [Token<'a>], count: usize) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0usize;
    let is_separator = |token: &Token| {
        match token.syntax() {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && token.syntax() == ","
    };
    tokens.splitn(count, is_separator).collect()
}

fn stringify<'a>(hash: &Token<'a>, argument: &[Token<'a>], output: &mut Vec<Token<'a>>) {
    let text = |text| Token {
        kind: Kind::Stringified,
        text,
        ..*hash
    };
    output.push(text(""));
    for (index, token) in argument.iter().enumerate() {
        if index > 0 && token.follows_space {
            output.push(text(" "));
        }
        output.push(match token.kind {
            Kind::Word if token.is_expanded => opaque(*token),
            Kind::Opaque | Kind::Stringified => opaque(*token),
            _ if token.text == "\\" => opaque(*token),
            _ => text(token.text),
        });
    }
}
