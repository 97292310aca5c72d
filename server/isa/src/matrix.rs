//! The shapes and types of a matrix instruction, which its name spells.

use std::fmt;

use crate::{Mnemonic, Processor, Type};

/// D (m × n) = A (m × k) × B (k × n) + C, for each block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    /// The number of independent products.
    pub blocks: u32,
    pub a: Type,
    pub b: Type,
    pub c: Type,
    pub d: Type,
    /// Half of A is zeros, and C is the destination.
    pub is_sparse: bool,
}

impl Matrix {
    /// For an MFMA, SMFMAC, WMMA or SWMMAC that the processor has. gfx942 gives some old names to
    /// instructions with more blocks.
    pub fn of(mnemonic: &Mnemonic, processor: &Processor) -> Option<Matrix> {
        let words = mnemonic.name().strip_prefix("v_")?.split('_');
        let mut words = words.filter(|word| !word.starts_with("scale"));
        let family = words.next()?;
        let is_sparse = match family {
            "mfma" | "wmma" => false,
            "smfmac" | "swmmac" => true,
            _ => return None,
        };
        let (c, d) = match words.next()? {
            "bf16f32" if is_sparse => (Type::F32, Type::F32),
            "bf16f32" => (Type::F32, Type::Bf16),
            name => (name.parse().ok()?, name.parse().ok()?),
        };
        // The older names run the type on, as in `32x32x8f16`.
        let mut sizes = words.next()?.splitn(3, 'x');
        let (m, n): (u32, u32) = (sizes.next()?.parse().ok()?, sizes.next()?.parse().ok()?);
        let last = sizes.next()?;
        let run_on = last.trim_start_matches(|it: char| it.is_ascii_digit());
        let mut factors = [run_on]
            .into_iter()
            .chain(words)
            .filter_map(|word| match word {
                "f4" => Some(Type::Fp4),
                _ => word.parse().ok(),
            });
        let a = factors.next()?;
        let blocks = match family {
            "mfma" => {
                let mut forms = mnemonic.forms().iter();
                let form = forms.find(|it| it.availability.processors.contains(processor))?;
                let results = form.result_registers()? / if d == Type::F64 { 2 } else { 1 };
                (results * 64).checked_div(m * n)?
            }
            _ => 1,
        };
        Some(Matrix {
            m,
            n,
            k: last.strip_suffix(run_on)?.parse().ok()?,
            blocks,
            a,
            b: factors.next().unwrap_or(a),
            c,
            d,
            is_sparse,
        })
    }
}

/// `D (32x32 f32) = A (32x8 f16) * B (8x32 f16) + C`
impl fmt::Display for Matrix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Matrix {
            m, n, k, blocks, ..
        } = self;
        let [a, b, c, d] = [self.a, self.b, self.c, self.d].map(Type::name);
        let addend = if self.is_sparse { 'D' } else { 'C' };
        write!(
            formatter,
            "D ({m}x{n} {d}) = A ({m}x{k} {a}) * B ({k}x{n} {b}) + {addend}"
        )?;
        if c != d {
            write!(formatter, " ({c})")?;
        }
        if *blocks > 1 {
            write!(formatter, ", in each of {blocks} blocks")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Alias;

    fn matrix(name: &str) -> Option<Matrix> {
        let mnemonic = Mnemonic::find(name)?;
        Matrix::of(mnemonic, mnemonic.processors().iter().last()?)
    }

    #[test]
    fn an_old_name_may_have_other_blocks_on_gfx942() {
        let blocks = |name| {
            let processor = Processor::find(name)?;
            let mnemonic = Mnemonic::resolve("v_mfma_f32_32x32x4bf16", processor)?;
            Some(Matrix::of(mnemonic, processor)?.blocks)
        };
        assert_eq!((blocks("gfx90a"), blocks("gfx942")), (Some(1), Some(2)));
    }

    #[test]
    fn names_give_shapes_and_types() {
        for (name, expected) in [
            (
                "v_mfma_f32_32x32x8f16",
                "D (32x32 f32) = A (32x8 f16) * B (8x32 f16) + C",
            ),
            (
                "v_mfma_f32_16x16x8xf32",
                "D (16x16 f32) = A (16x8 xf32) * B (8x16 xf32) + C",
            ),
            (
                "v_mfma_f64_4x4x4f64",
                "D (4x4 f64) = A (4x4 f64) * B (4x4 f64) + C, in each of 4 blocks",
            ),
            (
                "v_smfmac_f32_16x16x64_bf8_fp8",
                "D (16x16 f32) = A (16x64 bf8) * B (64x16 fp8) + D",
            ),
            (
                "v_wmma_scale16_f32_32x16x128_f4",
                "D (32x16 f32) = A (32x128 fp4) * B (128x16 fp4) + C",
            ),
            (
                "v_wmma_bf16f32_16x16x32_bf16",
                "D (16x16 bf16) = A (16x32 bf16) * B (32x16 bf16) + C (f32)",
            ),
        ] {
            assert_eq!(matrix(name).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn blocks_agree_with_the_names_that_count_them() {
        for mnemonic in Mnemonic::all() {
            let mut words = mnemonic.name().split('_');
            if let Some(count) = words.find_map(|word| word.strip_suffix('b')?.parse().ok()) {
                assert_eq!(
                    matrix(mnemonic.name()).unwrap().blocks,
                    count,
                    "{}",
                    mnemonic.name()
                );
            }
        }
        for alias in Alias::all() {
            if let (Some(old), Some(new)) = (matrix(alias.name), matrix(alias.meaning)) {
                assert_eq!(old, new, "{}", alias.name);
            }
        }
    }
}
