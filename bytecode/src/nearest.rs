//! Finds the name that a misspelt one stands for. It is here because a game without the compiler needs it too,
//! for the names in scenes.

/// Longer names are not compared, since the cost grows with the square of the length.
const LONGEST_COMPARED: usize = 64;

/// The candidate that `written` is most likely a slip for, if any is close enough to be worth suggesting.
///
/// Letter case and underscores are free, so `isEmpty` finds `is_empty`. Ties go to the first in alphabetical order,
/// whatever order the candidates come in.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_COMPARED {
        return None;
    }
    let fold = |name: &str| name.replace('_', "").to_lowercase();
    let folded = fold(written);
    let allowed_slips = folded.chars().count() / 3;
    candidates
        .into_iter()
        .filter(|&candidate| candidate != written && candidate.len() <= LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|&(slips, _)| slips <= allowed_slips)
        .min_by_key(|&(slips, candidate)| (slips, strsim::osa_distance(written, candidate), candidate))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_slips_and_other_naming_styles() {
        assert_eq!(nearest("helath", ["wealth", "health"]), Some("health"));
        assert_eq!(nearest("isEmpty", ["is_empty"]), Some("is_empty"));
    }

    #[test]
    fn suggests_nothing_that_is_far_off() {
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("speed", ["armor"]), None);
    }
}
