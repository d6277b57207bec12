//! Names and types: selectors, signatures, and the calling convention that they describe.

pub(crate) mod abi;
pub(crate) mod selector;
pub(crate) mod signature;
pub(crate) mod source;
pub(crate) mod ty;
pub(crate) mod type_map;

/// The candidate that `name` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    fn stem(name: &str) -> &str {
        name.split(':').next().unwrap_or(name)
    }
    let name = name.trim().trim_matches(['"', '\'']);
    let allowed = name.len().div_ceil(3);
    let distance = |candidate: &str| {
        if stem(candidate).eq_ignore_ascii_case(stem(name)) {
            return Some(1);
        }
        // The lengths rule most candidates out, and keep a huge name from costing quadratic time.
        (candidate.len().abs_diff(name.len()) <= allowed)
            .then(|| strsim::osa_distance(name, candidate))
            .filter(|&distance| distance <= allowed)
    };
    let scored = candidates.filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min().map(|(_, candidate)| candidate)
}
