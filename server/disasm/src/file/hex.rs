//! Machine code written as text: `bf810000`, `0xbf810000,` or `[0x00,0x00,0x81,0xbf]`.

/// An instruction or two may happen to be printable.
const LONGEST_ACCIDENT: usize = 8;

/// What llvm-mc's `-show-encoding` puts before the bytes of a line.
const ENCODING: &str = "encoding: [";
const DIRECTIVES: [(&str, usize); 5] = [
    (".byte", 1),
    (".short", 2),
    (".long", 4),
    (".int", 4),
    (".quad", 8),
];

struct Token<'a> {
    line: usize,
    digits: &'a str,
    has_prefix: bool,
    /// From the directive on its line.
    size: Option<usize>,
}

/// `None` if the bytes are not text.
pub fn read(bytes: &[u8]) -> Result<Option<Vec<u8>>, String> {
    let Some(text) = as_text(bytes) else {
        return Ok(None);
    };
    match parse(&text) {
        Err(_) if bytes.len() <= LONGEST_ACCIDENT && !text.ends_with('\n') => Ok(None),
        parsed => parsed.map(Some),
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    let is_control = |it: char| it.is_control() && !it.is_ascii_whitespace();
    let text = match bytes {
        // PowerShell redirects output as UTF-16.
        [0xff, 0xfe, rest @ ..] if rest.iter().skip(1).step_by(2).all(|high| *high == 0) => {
            rest.iter().step_by(2).map(|low| char::from(*low)).collect()
        }
        _ if bytes
            .iter()
            .any(|it| it.is_ascii() && is_control((*it).into())) =>
        {
            return None;
        }
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // A comment may be in an old code page, but most of any text is ASCII.
    let foreign = text.matches(char::REPLACEMENT_CHARACTER).count();
    (!text.contains(is_control)
        && foreign * 16 <= bytes.len()
        && (foreign == 0 || text.contains('\n')))
    .then(|| text.trim_start_matches('\u{feff}').to_owned())
}

/// The part of a line that holds data.
fn data_of(line: &str, are_encodings: bool) -> &str {
    if are_encodings {
        return line.split_once(ENCODING).unwrap_or_default().1;
    }
    let code = line.split([';', '#']).next().unwrap_or_default();
    let code = code.split("//").next().unwrap_or_default();
    // An address, a label or the declaration of an array may come first.
    code.rsplit([':', '=']).next().unwrap_or_default()
}

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let are_encodings = text.contains(ENCODING);
    let lines = text.lines().flat_map(|it| it.split('\r'));
    (1..).zip(lines).flat_map(move |(line, text)| {
        let is_gap = |it: char| it.is_whitespace() || ",[]{}".contains(it);
        let words = data_of(text, are_encodings).split(is_gap);
        let mut words = words.filter(|it| !it.is_empty()).peekable();
        let size_of = |word: &str| {
            let mut directives = DIRECTIVES.iter();
            directives.find_map(|(name, size)| name.eq_ignore_ascii_case(word).then_some(*size))
        };
        let size = words.next_if(|it| size_of(it).is_some()).and_then(size_of);
        words.map(move |word| {
            let rest = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
            Token {
                line,
                digits: rest.map_or(word, |it| it.trim_end_matches(['u', 'U', 'l', 'L'])),
                has_prefix: rest.is_some(),
                size,
            }
        })
    })
}

/// After a directive a number is as the assembler reads it, and so not hex without `0x`.
fn assembled(token: &Token, size: usize) -> Option<u64> {
    let value = match token.digits.strip_prefix('0') {
        _ if token.has_prefix => i128::from_str_radix(token.digits, 16),
        Some(octal) if !octal.is_empty() => i128::from_str_radix(octal, 8),
        _ => token.digits.parse(),
    };
    let range = -(1 << (8 * size - 1))..1 << (8 * size);
    value
        .ok()
        .filter(|it| range.contains(it))
        .map(|it| it as u64)
}

fn parse(text: &str) -> Result<Vec<u8>, String> {
    let bare = || tokens(text).filter(|it| it.size.is_none());
    let are_bytes = bare().all(|it| it.digits.len() <= 2);
    // As `xxd -p` and `gcnls asm --format json` print it.
    let is_stream = bare().any(|it| !it.has_prefix && it.digits.len() > 8);
    let mut bytes = Vec::new();
    for token in tokens(text) {
        let Token {
            line,
            digits,
            has_prefix,
            size,
        } = token;
        let refuse = |why: &str| {
            let shown: String = digits.chars().take(24).collect();
            format!("it is text, but `{shown}` on line {line} {why}")
        };
        if let Some(size) = size {
            let value = assembled(&token, size);
            let value = value.ok_or_else(|| refuse("is no number that its directive takes"))?;
            bytes.extend(value.to_le_bytes().iter().take(size));
            continue;
        }
        if digits.is_empty() || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
            return Err(refuse("is not a hex number; disasm reads machine code"));
        }
        let size = match digits.len() {
            length if is_stream && !has_prefix && length.is_multiple_of(2) => {
                let pairs = (0..length).step_by(2).map(|at| &digits[at..at + 2]);
                bytes.extend(pairs.flat_map(|pair| u8::from_str_radix(pair, 16)));
                continue;
            }
            _ if are_bytes => 1,
            8 => 4,
            ..8 if has_prefix => 4,
            16 => 8,
            _ => {
                let why = "is not a word of eight hex digits; of dumps, only `xxd -p` is read";
                return Err(refuse(why));
            }
        };
        let value = u64::from_str_radix(digits, 16).unwrap_or_default();
        bytes.extend(value.to_le_bytes().iter().take(size));
    }
    match bytes.is_empty() {
        true => Err("it is text with no hex words".to_owned()),
        false => Ok(bytes),
    }
}
