//! Which new patch is which old one, by the costs that git-range-diff(1) describes.

use std::time::Instant;

use hunkmail_engine::Error;

use super::assignment::best_columns;
use super::difference;
use super::patch_text::PatchText;
use hunkmail_facts::fingerprint::common_count;

/// git's `--creation-factor`: a patch without a partner costs this share of its lines.
const CREATION_PERCENT: usize = 60;

/// For each new patch, the position of its old one.
pub(super) fn partners(
    old: &[PatchText],
    new: &[PatchText],
    deadline: Option<Instant>,
) -> Result<Vec<Option<usize>>, Error> {
    let mut partners = vec![None; new.len()];
    let mut open_old: Vec<usize> = (0..old.len()).collect();
    let mut open_new = Vec::new();
    for (at, patch) in new.iter().enumerate() {
        match open_old
            .iter()
            .position(|own| old[*own].diff() == patch.diff())
        {
            Some(twin) => partners[at] = Some(open_old.remove(twin)),
            None => open_new.push(at),
        }
    }

    let side = open_old.len().max(open_new.len());
    let mut gains = vec![vec![0; side]; side];
    for (row, &in_new) in open_new.iter().enumerate() {
        for (column, &in_old) in open_old.iter().enumerate() {
            gains[row][column] = gain(&old[in_old], &new[in_new], deadline) as i64;
        }
        check(deadline)?;
    }
    for (row, column) in best_columns(&gains).into_iter().enumerate() {
        if gains[row][column] > 0 {
            partners[open_new[row]] = Some(open_old[column]);
        }
    }
    Ok(partners)
}

/// Past its deadline a diff is no longer the shortest, so nothing may be built on it.
pub(super) fn check(deadline: Option<Instant>) -> Result<(), Error> {
    match deadline {
        Some(deadline) if Instant::now() > deadline => Err(Error::TimedOut),
        _ => Ok(()),
    }
}

/// How much better it is to show the two as a pair than as one dropped and one added.
fn gain(old: &PatchText, new: &PatchText, deadline: Option<Instant>) -> usize {
    let alone = |patch: &PatchText| patch.diff_size() * CREATION_PERCENT / 100;
    let apart = alone(old) + alone(new);
    // Most pairs have too few lines in common to be worth a diff.
    let common = common_count(&old.sorted_diff, &new.sorted_diff);
    if old.diff().len() + new.diff().len() - 2 * common > apart {
        return 0;
    }
    match apart.checked_sub(difference::size(old, new, deadline)) {
        // At equal cost git may do either, and a pair says more.
        Some(saved) => 2 * saved + 1,
        None => 0,
    }
}
