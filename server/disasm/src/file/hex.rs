//! Machine code written as text: `bf810000`, `0xbf810000,` or `[0x00,0x00,0x81,0xbf]`.

/// An instruction or two may happen to be printable.
const LONGEST_ACCIDENT: usize = 8;

struct Token<'a> {
    line: usize,
    digits: &'a str,
    has_prefix: bool,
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

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    (1..).zip(text.lines()).flat_map(|(line, text)| {
        let code = text.split([';', '#']).next().unwrap_or_default();
        let code = code.split("//").next().unwrap_or_default();
        let words = code.split(|it: char| it.is_whitespace() || ",[]{}".contains(it));
        // A word that ends in a colon is an address or a label.
        let is_data = |it: &&str| !matches!(*it, "" | ".long" | ".byte") && !it.ends_with(':');
        words.filter(is_data).map(move |word| {
            let rest = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
            Token {
                line,
                digits: rest.unwrap_or(word),
                has_prefix: rest.is_some(),
            }
        })
    })
}

fn parse(text: &str) -> Result<Vec<u8>, String> {
    let are_bytes = tokens(text).all(|it| it.digits.len() <= 2);
    // As `xxd -p` and `gcnls asm --format json` print it.
    let is_stream = tokens(text).any(|it| !it.has_prefix && it.digits.len() > 8);
    let mut bytes = Vec::new();
    for Token {
        line,
        digits,
        has_prefix,
    } in tokens(text)
    {
        let refuse = |why: &str| {
            let shown: String = digits.chars().take(24).collect();
            format!("it is text, but `{shown}` on line {line} {why}")
        };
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
            _ => return Err(refuse("is not a word of eight hex digits")),
        };
        let value = u64::from_str_radix(digits, 16).unwrap_or_default();
        bytes.extend(value.to_le_bytes().iter().take(size));
    }
    match bytes.is_empty() {
        true => Err("it is text with no hex words".to_owned()),
        false => Ok(bytes),
    }
}
