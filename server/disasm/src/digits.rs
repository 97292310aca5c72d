//! Numbers as text. Most of a disassembly is numbers, and `write!` is slow at them.

pub trait Digits {
    fn decimal(&mut self, value: impl itoa::Integer);
    /// As `decimal`, but faster for a register's number.
    fn small(&mut self, value: u16);
    /// As `push_str`, but faster for one or two letters of ASCII.
    fn short(&mut self, text: &str);
    /// With `0x`.
    fn hex(&mut self, value: u64);
    /// At least `width` hex digits, with no prefix.
    fn padded_hex(&mut self, value: u64, width: u32);
}

impl Digits for String {
    fn decimal(&mut self, value: impl itoa::Integer) {
        self.push_str(itoa::Buffer::new().format(value));
    }

    #[inline]
    fn small(&mut self, value: u16) {
        let digit = |value: u16| char::from(b'0' + (value % 10) as u8);
        if value >= 1000 {
            return self.decimal(value);
        }
        if value >= 100 {
            self.push(digit(value / 100));
        }
        if value >= 10 {
            self.push(digit(value / 10));
        }
        self.push(digit(value));
    }

    #[inline]
    fn short(&mut self, text: &str) {
        match *text.as_bytes() {
            [only @ ..0x80] => self.push(only.into()),
            [b',', b' '] => self.push_str(", "),
            _ => self.push_str(text),
        }
    }

    fn hex(&mut self, value: u64) {
        self.push_str("0x");
        self.padded_hex(value, 1);
    }

    fn padded_hex(&mut self, value: u64, width: u32) {
        let needed = (u64::BITS - value.leading_zeros()).div_ceil(4);
        for place in (0..needed.max(width)).rev() {
            self.push((b"0123456789abcdef"[(value >> (4 * place) & 15) as usize] & 0x7f).into());
        }
    }
}

/// The low digits of a value, in capitals.
pub fn fill_hex(digits: &mut [u8], mut value: u64) {
    for digit in digits.iter_mut().rev() {
        *digit = b"0123456789ABCDEF"[value as usize & 15];
        value >>= 4;
    }
}

/// `.long` for whole words, or else `.byte`.
pub fn write_data(bytes: &[u8], out: &mut String) {
    let size = if bytes.len().is_multiple_of(4) { 4 } else { 1 };
    let mut separator = if size == 4 { ".long 0x" } else { ".byte 0x" };
    for item in bytes.chunks(size) {
        out.push_str(separator);
        out.padded_hex(little_endian(item), 2 * size as u32);
        separator = ", 0x";
    }
}

/// Of at most eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    (bytes.iter().rev()).fold(0, |value, byte| value << 8 | u64::from(*byte))
}
