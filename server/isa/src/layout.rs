//! Names for the bits of a format, among them those that no operand fills.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use crate::{Feature, Form, Format, Processor, Role, Trait, table};

/// One format, as some generations lay it out.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    generations: RangeInclusive<u8>,
    /// The binary digits that start the first word.
    encoding: &'static str,
    fields: Vec<(Option<Feature>, &'static str, Range<u32>)>,
}

static LAYOUTS: LazyLock<Vec<Layout>> =
    LazyLock::new(|| blocks().flat_map(Layout::parse).collect());

fn blocks() -> impl Iterator<Item = (&'static str, &'static str)> {
    table::blocks(include_str!("../data/layouts.txt"))
}

impl Form {
    /// Whether it multiplies matrices. The moves to and from AGPRs count as MFMA, but do not.
    pub fn is_matrix_product(&self) -> bool {
        let is_mfma = self.is(Trait::Mfma) && self.slot(Role::Src1).is_some();
        is_mfma || self.is(Trait::Wmma) || self.is(Trait::Swmmac)
    }
}

impl Layout {
    fn parse((heading, rows): (&'static str, &'static str)) -> Option<Layout> {
        let mut words = heading.split(' ');
        let (name, (first, last)) = (words.next()?, words.next()?.split_once('-')?);
        let encoding = words.next()?;
        let mut fields = vec![(None, "encoding", 32 - encoding.len() as u32..32)];
        for row in table::rows(rows) {
            let mut feature = None;
            for word in row {
                let Some((name, bits)) = word.split_once('=') else {
                    feature = Some(word.parse().ok()?);
                    continue;
                };
                let (high, low) = bits.split_once(':').unwrap_or((bits, bits));
                fields.push((
                    feature,
                    name,
                    low.parse().ok()?..high.parse::<u32>().ok()? + 1,
                ));
            }
        }
        Some(Layout {
            name,
            generations: first.parse().ok()?..=last.parse().ok()?,
            encoding,
            fields,
        })
    }

    /// The layouts of a form, each with the bit at which it starts. A scaled matrix instruction
    /// has two: a prefix that loads the scales, and the product.
    pub fn of(form: &Form, processor: &Processor) -> Vec<(u32, &'static Layout)> {
        let is_matrix = form.is_matrix_product();
        let find = |word: u32, is_matrix: bool| {
            let fitting = LAYOUTS.iter().filter(|layout| layout.starts(word));
            fitting.max_by_key(|layout| {
                (
                    layout.serves(form.format),
                    layout.generations.contains(&processor.generation()),
                    layout.encoding.len(),
                    layout.name.ends_with("-MAI") == is_matrix,
                )
            })
        };
        let parts = match *form.base.as_slice() {
            [prefix, _, product, _] if form.format.is_vop3() => {
                vec![(0, find(prefix, false)), (64, find(product, is_matrix))]
            }
            [first, ..] => vec![(0, find(first, is_matrix))],
            [] => Vec::new(),
        };
        let found = parts.into_iter();
        found
            .filter_map(|(start, layout)| Some((start, layout?)))
            .collect()
    }

    /// The layout of an instruction that starts with this word, whatever its opcode.
    pub fn starting(word: u32, processor: &Processor) -> Option<&'static Layout> {
        let own = LAYOUTS
            .iter()
            .filter(|layout| layout.generations.contains(&processor.generation()));
        own.filter(|layout| layout.starts(word))
            .max_by_key(|layout| layout.encoding.len())
    }

    fn starts(&self, word: u32) -> bool {
        u32::from_str_radix(self.encoding, 2) == Ok(word >> (32 - self.encoding.len()))
    }

    fn serves(&self, format: Format) -> bool {
        match format {
            _ if format.is_flat() => self.name == "FLAT",
            // The tables count matrix instructions as VOP3.
            _ if format.is_vop3() => self.name.starts_with("VOP3"),
            // From GFX12 the two buffer formats are one.
            Format::Mtbuf if *self.generations.start() >= 12 => self.name == "MUBUF",
            _ => self.name == <&str>::from(format),
        }
    }

    /// Each field with its bits. Where two overlap, the later one holds.
    pub fn fields(
        &self,
        processor: &Processor,
    ) -> impl Iterator<Item = (&'static str, Range<u32>)> {
        let fields = self.fields.iter();
        fields
            .filter(|(feature, ..)| feature.is_none_or(|feature| processor.has(feature)))
            .map(|(_, name, bits)| (*name, bits.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_is_read_and_its_plain_fields_are_disjoint() {
        assert_eq!(LAYOUTS.len(), blocks().count());
        for layout in LAYOUTS.iter() {
            let mut taken = 0u128;
            for (_, name, bits) in layout.fields.iter().filter(|field| field.0.is_none()) {
                let mask = ((1 << bits.len()) - 1) << bits.start;
                assert!(mask != 0 && taken & mask == 0, "{} {name}", layout.name);
                taken |= mask;
            }
        }
    }
}
