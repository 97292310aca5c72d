//! What the compiled code shows of a statement, a call or a kernel.

use gcnls_inline::compiled::{Instantiation, Kernel, Line};
use gcnls_isa::Target;

use crate::Hover;
use crate::markdown::block;

const MAX_ROWS: usize = 12;
const MAX_KERNEL_TITLES: usize = 4;

/// The real instructions of the template's line, or of the call, at an offset of the compilation.
pub fn compiled_hover(copies: &[(Target, &Instantiation)], at: usize) -> Option<Hover> {
    let has_many_targets = copies.iter().any(|it| it.0 != copies[0].0);
    let (mut range, mut groups) = (None, Vec::<(String, Vec<String>)>::new());
    for (target, copy) in copies {
        let call = copy.calls.iter().find(|it| it.contains(&at));
        let lines = copy
            .lines
            .iter()
            .filter(|it| call.is_some() || it.written.contains(&at));
        let mut heading = format!("; {}", copy.function);
        if has_many_targets || copy.function.is_empty() {
            heading = format!("{} for {target}", heading.trim_end());
        }
        for line in lines {
            range = range.or(Some(call.unwrap_or(&line.written).clone()));
            let index = groups.iter().position(|it| it.0 == heading);
            let index = index.unwrap_or_else(|| {
                groups.push((heading.clone(), Vec::new()));
                groups.len() - 1
            });
            groups[index].1.push(row(line));
        }
    }
    // Each instantiation gets its share of the rows.
    let share = (MAX_ROWS / groups.len().max(1)).saturating_sub(1).max(1);
    let mut left_out: usize = groups.iter().map(|it| it.1.len()).sum();
    let mut rows = Vec::new();
    for (heading, own) in groups.into_iter().take(MAX_ROWS / 2) {
        left_out -= own.len().min(share);
        rows.push(heading);
        rows.extend(own.into_iter().take(share));
    }
    rows.extend((left_out > 0).then(|| format!("; and {left_out} more")));
    Some(Hover::new(
        format!("**As compiled**\n\n{}", block(&rows)),
        range?,
    ))
}

fn row(line: &Line) -> String {
    let words = line.bytes.as_chunks().0.iter();
    let words = words.map(|it| format!(" {:08x}", u32::from_le_bytes(*it)));
    format!("{} ;{}", line.text, String::from_iter(words))
}

/// The lenses of the kernels that one declaration makes.
pub fn kernel_titles<'a>(kernels: impl Iterator<Item = (Target, &'a Kernel)>) -> Vec<String> {
    let mut kernels = Vec::from_iter(kernels);
    kernels.sort_by_key(|it| &it.1.name);
    kernels.dedup_by_key(|it| (it.0, &it.1.name));
    let title = |(target, kernel): &(Target, &Kernel)| {
        let spills = match (kernel.spilled_vgprs, kernel.spilled_sgprs) {
            (0, 0) => "no spills".to_owned(),
            (vgprs, sgprs) => format!("spills {vgprs} VGPRs and {sgprs} SGPRs"),
        };
        let mut title = format!("{} · {spills}", kernel.resources);
        if kernels.iter().any(|it| it.1.name != kernel.name) {
            title = format!("{}: {title}", kernel.name);
        }
        if kernels.iter().any(|it| it.0 != *target) {
            title += &format!(" · on {target}");
        }
        title
    };
    let mut titles = Vec::from_iter(kernels.iter().take(MAX_KERNEL_TITLES).map(title));
    let more = kernels.len() - titles.len();
    titles.extend((more > 0).then(|| format!("and {more} more")));
    titles
}
