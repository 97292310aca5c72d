//! Numbers as text. `write!` would take a third of the disassembler's time.

pub trait Digits {
    fn decimal(&mut self, value: impl itoa::Integer);
    /// With `0x`.
    fn hex(&mut self, value: u64);
    /// At least `width` hex digits, with no prefix.
    fn padded_hex(&mut self, value: u64, width: u32);
}

impl Digits for String {
    fn decimal(&mut self, value: impl itoa::Integer) {
        self.push_str(itoa::Buffer::new().format(value));
    }

    fn hex(&mut self, value: u64) {
        self.push_str("0x");
        self.padded_hex(value, 1);
    }

    fn padded_hex(&mut self, value: u64, width: u32) {
        let needed = (u64::BITS - value.leading_zeros()).div_ceil(4);
        for place in (0..needed.max(width)).rev() {
            self.push(b"0123456789abcdef"[(value >> (4 * place) & 15) as usize].into());
        }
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
