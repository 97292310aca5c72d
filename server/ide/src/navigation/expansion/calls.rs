//! Macros and repetitions: their definitions, their arguments and their bodies.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use gcnls_syntax::macros::{
    Actual, Filler, Parameter, Value, find_holes, parse_call, parse_characters, parse_parameters,
    parse_values,
};
use gcnls_syntax::{Name, Scanned, Scanner, is_name_character};

use super::expander::TextExpander;
use super::macros::{Candidates, Macros, Switch, digest};
use super::statement::symbol_in;
use super::traced::{Slice, Traced};
use super::{Kind, Usage, pattern};
use crate::navigation::index::Space;
use crate::navigation::words::{is_quoted, start_of};

/// llvm-mc's limit, so no build that works goes deeper.
const MAX_CALL_DEPTH: usize = 20;

#[derive(Default)]
pub struct Definitions {
    all: Vec<Rc<Definition>>,
    /// Each definition's index, by a digest of the header and the body, as a line may be read many times.
    indices: HashMap<u64, usize>,
    called: HashSet<usize>,
    has_wildcard_name: bool,
    depth: usize,
    /// Whether `.altmacro` has been met.
    pub may_alternate: bool,
}

struct Definition {
    name: Rc<str>,
    space: Space,
    parameters: Vec<Parameter>,
    defaults: Vec<Traced>,
    body: Traced,
}

/// A body, with the names of its parameters.
struct Template<'a> {
    body: Slice<'a>,
    space: Space,
    parameters: &'a [&'a str],
}

fn unquoted<'a>(name: Name, text: Slice<'a>) -> Slice<'a> {
    let start = start_of(name);
    text.get(start..start + name.text.len())
}

fn parameter_space(header: Slice) -> Space {
    Space::Parameter(header.first_typed().unwrap_or_default())
}

impl TextExpander<'_> {
    /// A `.macro` or a repetition, once its end has been found.
    pub fn block(&mut self, header: Slice, body: Slice) {
        self.move_to(header);
        let mut scanner = Scanner::new(header.text);
        if let Some(line) = scanner.scan()
            && let Some(head) = line.head()
        {
            if head.text.eq_ignore_ascii_case(".macro") {
                self.define(&line, header, body)
            } else {
                self.repeat(&line, head, header, body)
            }
        }
    }

    fn define(&mut self, line: &Scanned, header: Slice, body: Slice) {
        let Some(name) = line.subject() else {
            return;
        };
        self.name(Kind::Macro(Usage::Define), unquoted(name, header));
        let parameters = parse_parameters(line.text, name.span.end).unwrap_or_else(|error| {
            self.record(Kind::Fault, &error.message);
            Vec::new()
        });
        let (space, mut defaults) = (parameter_space(header), Vec::new());
        for parameter in &parameters {
            self.mention(space, header.get(parameter.span.range()), true);
            let rest = header.from(parameter.span.end as usize);
            let rest = rest.from(rest.text.find('=').unwrap_or_default());
            defaults.push(rest.select(parameter.default.as_deref().unwrap_or_default()));
        }
        self.note_arguments(line, header);

        let name: Rc<str> = unquoted(name, header).pattern().into();
        let (definitions, body) = (&mut self.definitions, body.to_traced());
        let key = digest((header.to_traced(), &body));
        let index = *definitions
            .indices
            .entry(key)
            .or_insert(definitions.all.len());
        if index == definitions.all.len() {
            definitions.has_wildcard_name |= pattern::has_wildcard(&name);
            definitions.all.push(Rc::new(Definition {
                name: name.clone(),
                space,
                parameters,
                defaults,
                body,
            }));
        }
        let candidates = Candidates {
            definitions: BTreeSet::from([index]),
            is_certain: true,
        };
        self.macros.set(name, Some(candidates));
    }

    pub fn purge(&mut self, line: &Scanned, text: Slice) {
        if let Some(name) = line.subject().map(|it| unquoted(it, text)) {
            self.name(Kind::Macro(Usage::Read), name);
            self.macros.set(name.pattern().into(), None);
        }
    }

    /// Expands each macro that the line may call. False if it may be a statement of its own too.
    pub fn call(&mut self, line: &Scanned, head: Name, text: Slice) -> bool {
        let name = unquoted(head, text);
        let candidates = self.candidates(&name.pattern());
        let is_macro = !candidates.definitions.is_empty();
        let is_built_in = self.is_built_in(head.text);
        let is_only_call = is_macro && (candidates.is_certain || !is_built_in);
        if is_only_call || !is_built_in {
            self.name(Kind::Macro(Usage::Read), name);
        } else if is_macro {
            self.name(Kind::Macro(Usage::Ambiguous), name);
        }
        if !is_macro {
            return false;
        }
        self.note_arguments(line, text);
        let before = self.macros.clone();
        let mut outcomes = Vec::new();
        for &index in &candidates.definitions {
            for &alternate in before.alternate.values() {
                self.macros = before.clone();
                self.move_to(text);
                self.call_definition(index, (line, head, text), alternate);
                outcomes.push(self.macros.clone());
            }
        }
        if !is_only_call {
            outcomes.push(before);
        }
        outcomes.iter().for_each(|it| self.macros.merge(it));
        self.move_to(text);
        is_only_call
    }

    fn candidates(&self, name: &str) -> Candidates {
        if self.macros.disabled == Switch::On {
            return Candidates::default();
        }
        let mut found = self.macros.get(name).cloned().unwrap_or_default();
        found.is_certain &= self.macros.disabled == Switch::Off;
        if self.definitions.has_wildcard_name || name.contains(pattern::NUMBER) {
            for (other, candidates) in self.macros.iter() {
                if !other.contains(pattern::ANY) && pattern::may_equal(name, other) {
                    found.definitions.extend(&candidates.definitions);
                }
            }
        }
        found
    }

    fn call_definition(&mut self, index: usize, call: (&Scanned, Name, Slice), alternate: bool) {
        let (line, head, text) = call;
        let definition = self.definitions.all[index].clone();
        let actuals = match parse_call(line.text, head, &definition.parameters, alternate) {
            Ok(actuals) => actuals,
            Err(error) => return self.record(Kind::Fault, &error.message),
        };
        for keyword in line.names().filter(|it| is_keyword(line.text, *it)) {
            let is_value = |actual: &Actual| actual.span.to(keyword.span) == actual.span;
            if !actuals.iter().flatten().any(is_value) {
                self.mention(definition.space, unquoted(keyword, text), false);
            }
        }
        let mut arguments = definition.defaults.clone();
        for (argument, actual) in arguments.iter_mut().zip(actuals) {
            if let Some(actual) = actual {
                *argument = self.argument(&actual, line, text);
            }
        }
        self.expand_macro(index, &arguments, alternate);
    }

    fn argument(&mut self, actual: &Actual, line: &Scanned, text: Slice) -> Traced {
        if let Value::Text(kept) = &actual.value {
            return text.get(actual.span.range()).select(kept);
        }
        for word in line
            .names()
            .filter(|it| actual.span.to(it.span) == actual.span)
        {
            self.name(Kind::Symbol(Usage::Read), text.get(symbol_in(word)));
        }
        Traced::number()
    }

    fn note_arguments(&mut self, line: &Scanned, text: Slice) {
        for word in line.names() {
            if word.text == self.names[0] && !is_quoted(word) && !is_keyword(line.text, word) {
                self.in_arguments.extend(unquoted(word, text).typed());
            }
        }
    }

    fn expand_macro(&mut self, index: usize, arguments: &[Traced], alternate: bool) {
        self.definitions.called.insert(index);
        if self.definitions.depth > MAX_CALL_DEPTH {
            return;
        }
        let definition = self.definitions.all[index].clone();
        let outlines = arguments.iter().map(|it| self.outline(it.all()));
        let key = digest((index, alternate, Vec::from_iter(outlines)));
        self.once(key, |expander| {
            let parameters = Vec::from_iter(definition.parameters.iter().map(|it| &*it.name));
            let template = Template {
                body: definition.body.all(),
                space: definition.space,
                parameters: &parameters,
            };
            expander.definitions.depth += 1;
            expander.read_body(&template, arguments, alternate);
            expander.definitions.depth -= 1;
        });
    }

    /// What matters of an argument: each of its tokens once, and where the two names are typed.
    /// So `n-1-1` is as good as `n-1`, and a recursion ends although no condition is evaluated.
    fn outline(&self, argument: Slice) -> u64 {
        let is_in_name = |byte: &u8| is_name_character(char::from(*byte));
        let tokens = argument
            .text
            .as_bytes()
            .chunk_by(|a, b| (is_in_name(a) && is_in_name(b)) || (!a.is_ascii() && !b.is_ascii()));
        let (mut seen, mut outline, mut start) = (HashSet::new(), 0, 0);
        for token in tokens {
            let token = argument.get(start..start + token.len());
            start += token.text.len();
            let word = token.text.strip_suffix(".kd").unwrap_or(token.text);
            let place = token.first_typed().filter(|_| self.names.contains(&word));
            let token = digest((token.pattern(), place));
            if seen.insert(token) {
                outline = digest((outline, token));
            }
        }
        outline
    }

    fn read_body(&mut self, template: &Template, arguments: &[Traced], alternate: bool) {
        let Template { body, .. } = *template;
        let holes = find_holes(body.text, template.parameters, alternate);
        let (number, nothing) = (Traced::number(), Traced::default());
        let filling = |filler| match filler {
            Filler::Parameter(index) => arguments.get(index).unwrap_or(&nothing).all(),
            Filler::AllCalls | Filler::OwnCalls => number.all(),
            Filler::Nothing => nothing.all(),
        };
        let added: usize = holes.iter().map(|it| filling(it.filler).text.len()).sum();
        if !self.charge(body.text.len() + added) {
            return;
        }
        // One parameter may capture another's uses unseen, if their arguments are alike.
        self.record(Kind::Fixed, &holes.len().to_string());
        let (mut text, mut copied) = (Traced::default(), 0);
        for hole in holes {
            text.push(body.get(copied..hole.range.start));
            text.push(filling(hole.filler));
            copied = hole.range.end;
            if let Filler::Parameter(index) = hole.filler {
                let written = body.get(hole.range);
                let start = usize::from(written.text.starts_with('\\'));
                let name = written.get(start..start + template.parameters[index].len());
                self.mention(template.space, name, false);
            }
        }
        text.push(body.from(copied));
        let earlier_exits = self.exits.len();
        self.read(text.all());
        for exit in self.exits.split_off(earlier_exits) {
            self.macros.merge(&exit);
        }
    }

    fn repeat(&mut self, line: &Scanned, head: Name, header: Slice, body: Slice) {
        let space = parameter_space(header);
        for &alternate in self.macros.alternate.values() {
            self.move_to(header);
            let list = match &*head.text.to_ascii_lowercase() {
                ".irp" => parse_values(line.text, head, alternate).ok(),
                ".irpc" => parse_characters(line.text, head).ok(),
                _ => None,
            };
            let Some((variable, actuals)) = list else {
                self.statement(line, head, header);
                let parameters = &[];
                self.repeat_any_times(
                    &Template {
                        body,
                        space,
                        parameters,
                    },
                    alternate,
                );
                continue;
            };
            self.mention(space, unquoted(variable, header), true);
            self.note_arguments(line, header);
            let mut values = Vec::new();
            for actual in actuals {
                let value = actual.map(|it| self.argument(&it, line, header));
                values.push(value.unwrap_or_default());
            }
            // With no value the body is never assembled, but its names are still to be found.
            let parameters = &[variable.text];
            let template = Template {
                body,
                space,
                parameters,
            };
            if values.is_empty() {
                self.repeat_any_times(&template, alternate);
            }
            for value in values {
                self.read_body(&template, &[value], alternate);
            }
        }
    }

    fn repeat_any_times(&mut self, template: &Template, alternate: bool) {
        // The second round sees what the first has defined or purged.
        for _ in 0..2 {
            let before = self.macros.clone();
            self.read_body(template, &[Traced::any()], alternate);
            self.macros.merge(&before);
            if self.macros.identity() == before.identity() {
                break;
            }
        }
    }

    /// An uncalled macro could be called from anywhere, with any arguments.
    pub fn expand_uncalled_macros(&mut self) {
        self.is_in_uncalled_macro = true;
        let mut anywhere = Macros::default();
        if self.definitions.may_alternate {
            anywhere.alternate = Switch::Either;
        }
        for (index, definition) in self.definitions.all.iter().enumerate() {
            let mut candidates = anywhere.get(&definition.name).cloned().unwrap_or_default();
            candidates.definitions.insert(index);
            anywhere.set(definition.name.clone(), Some(candidates));
        }
        // Their bodies may add more definitions.
        let mut index = 0;
        while let Some(definition) = self.definitions.all.get(index) {
            if !self.definitions.called.contains(&index) {
                let arguments = vec![Traced::any(); definition.parameters.len()];
                for &alternate in anywhere.alternate.values() {
                    self.macros = anywhere.clone();
                    self.expand_macro(index, &arguments, alternate);
                }
            }
            index += 1;
        }
    }
}

/// Whether it is the `name` of `name=value`.
fn is_keyword(text: &str, word: Name) -> bool {
    let rest = text[word.span.end as usize..].trim_start();
    rest.starts_with('=') && !rest.starts_with("==")
}
