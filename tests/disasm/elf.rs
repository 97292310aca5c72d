//! Writes small code objects and bundles, so that the tests need no LLVM.

pub const FUNCTION: u8 = 0x12;
pub const OBJECT: u8 = 0x11;
pub const LOCAL_LABEL: u8 = 0;
pub const TEXT: u16 = 1;
pub const RODATA: u16 = 2;

#[derive(Default)]
pub struct Object {
    pub flags: u32,
    pub text: Vec<u8>,
    pub rodata: Vec<u8>,
    /// The name, `st_info`, section, offset and size of each.
    pub symbols: Vec<(&'static str, u8, u16, u64, u64)>,
    /// The offset, type, symbol (from 1) and addend of each in `.text`.
    pub relocations: Vec<(u64, u32, u32, i64)>,
    /// In MessagePack.
    pub metadata: Vec<u8>,
}

macro_rules! fields {
    ($($value:expr),*) => { [$(&$value.to_le_bytes()[..]),*].concat() };
}

impl Object {
    pub fn bytes(&self) -> Vec<u8> {
        let (mut strings, mut symbols) = (b"\0.text\0.rodata\0".to_vec(), vec![0; 24]);
        for (name, info, section, offset, size) in &self.symbols {
            symbols.extend(fields![
                strings.len() as u32,
                info,
                0u8,
                section,
                offset,
                size
            ]);
            strings.extend(name.bytes().chain([0]));
        }
        let relocations = self.relocations.iter();
        let relocations =
            relocations.flat_map(|(at, kind, symbol, addend)| fields![at, kind, symbol, addend]);
        let mut note = Vec::new();
        if !self.metadata.is_empty() {
            note = [
                &fields![7u32, self.metadata.len() as u32, 32u32][..],
                b"AMDGPU\0\0",
                &self.metadata,
            ]
            .concat();
        }
        // The name, type, flags, link, info, alignment and content of each.
        type Section = (u32, u32, u64, u32, u32, u64, Vec<u8>);
        let sections: [Section; 6] = [
            (1, 1, 6, 0, 0, 256, self.text.clone()),
            (7, 1, 2, 0, 0, 64, self.rodata.clone()),
            (0, 3, 0, 0, 0, 1, strings),
            (0, 2, 0, 3, 1, 8, symbols),
            (0, 4, 0, 4, 1, 8, relocations.collect()),
            (0, 7, 2, 0, 0, 4, note),
        ];
        let (mut body, mut table) = (Vec::new(), vec![0; 64]);
        for (name, kind, flags, link, info, alignment, content) in sections {
            let (offset, size) = (64 + body.len() as u64, content.len() as u64);
            table.extend(fields![
                name, kind, flags, 0u64, offset, size, link, info, alignment, 0u64
            ]);
            body.extend(content);
            body.resize(body.len().next_multiple_of(8), 0);
        }
        let start = b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0".to_vec();
        let place = fields![1u16, 224u16, 1u32, 0u64, 0u64, 64 + body.len() as u64];
        let sizes = fields![self.flags, 64u16, 0u16, 0u16, 64u16, 7u16, 3u16];
        [start, place, sizes, body, table].concat()
    }
}

pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    const FIRST_OFFSET: usize = 512;
    let mut table = [
        b"__CLANG_OFFLOAD_BUNDLE__".to_vec(),
        fields![entries.len() as u64],
    ]
    .concat();
    let mut body = Vec::new();
    for (id, bytes) in entries {
        let name = format!("hipv4-amdgcn-amd-amdhsa--{id}");
        let offset = (FIRST_OFFSET + body.len()) as u64;
        table.extend(fields![offset, bytes.len() as u64, name.len() as u64]);
        table.extend(name.bytes());
        body.extend(*bytes);
    }
    table.resize(FIRST_OFFSET, 0);
    [table, body].concat()
}

/// As a zstd frame of one stored block.
pub fn compressed(bundle: &[u8]) -> Vec<u8> {
    let size = bundle.len() as u32;
    let start = fields![0xfd2f_b528u32, 0xa0u8, size, size << 3 | 1];
    let frame = [&start[..12], bundle].concat();
    let sizes = fields![3u16, 1u16, 32 + frame.len() as u64, u64::from(size), 0u64];
    [b"CCOB".to_vec(), sizes, frame].concat()
}
