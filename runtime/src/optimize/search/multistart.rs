//! Descents from a fixed list of starts, and the choice among their endings.

use crate::Result;
use crate::model::{Coordinate, State};
use crate::optimize::local::{Descent, Ending, Goal, Stop};
use crate::optimize::starts::Starts;
use crate::optimize::verdict::judge;
use crate::optimize::{Optimum, Options};

/// The starts that an easy problem gets: at least the first number, and up to the second while
/// the evaluations stay within the third.
const LEAST_STARTS: usize = 3;
const EASY_STARTS: usize = 6;
const EASY_EVALUATIONS: usize = 12;

/// While starts agree, a later one must overtake the best within this many evaluations, or within
/// as many as the first took.
const GRACE: usize = 8;
/// With fewer observations than this for each parameter, second optima are common: no start is hurried.
const SPARSE: f64 = 15.0;

/// Once starts disagree, how many in a row must fail to improve on the best, and the most in all.
const PATIENCE: usize = 12;
const MOST_STARTS: usize = 48;

/// The most descents that may end at stiff differential equations, as each is slow.
const MOST_STIFF: usize = 3;

/// Whether an ending's value is lower than another's by more than the error in either.
fn beats(ending: &Ending, other: &Ending) -> bool {
    ending.value < other.value - 1e-7 - 10.0 * ending.noise.max(other.noise)
}

/// Whether an ending may be a minimum or an infimum.
fn is_candidate(ending: &Ending) -> bool {
    matches!(ending.stop, Stop::Regular | Stop::Flat | Stop::Exhausted | Stop::Stiff)
}

/// The points to descend from, the user's first.
pub(super) struct Agenda<'p> {
    pub starts: &'p Starts,
    /// A point to try before the automatic ones.
    pub neighbour: Option<&'p [f64]>,
    /// Values for the integer coordinates.
    pub integers: &'p [(usize, f64)],
    /// Whether the optimum will go on to more rows.
    pub is_subsample: bool,
}

/// Descends from each start in turn, for as long as it seems worth it.
pub(super) fn explore(
    descent: &mut Descent,
    agenda: &Agenda,
    goal: Goal,
    options: &Options,
) -> Vec<Ending> {
    let model = descent.problem.model.clone();
    let (first, is_unimodal) = (agenda.starts.first(), model.plan().starts.unimodal);
    let is_sparse = descent.problem.observations < SPARSE * first.len() as f64;
    let is_given = |own: &Coordinate| own.state == State::Free && own.start.is_some();
    let has_users = model.coordinates().iter().any(is_given);
    let users = has_users.then(|| Starts::completed(&model, &mut descent.problem.evaluator));
    let given_starts = usize::from(has_users) + usize::from(agenda.neighbour.is_some());
    let enough = agenda.starts.enough().map(|enough| given_starts + enough);
    let mut leading = users.into_iter().chain(agenda.neighbour.map(<[f64]>::to_vec)).chain([first]);
    let mut further = None;
    let (mut endings, spent): (Vec<Ending>, _) =
        (Vec::with_capacity(1), descent.problem.budget.evaluations);
    let (mut tried, mut last_gain, mut agree, mut grace) = (0, 0, true, GRACE);
    for _ in 0..options.starts.unwrap_or(0).saturating_add(4 * MOST_STARTS) {
        let next = leading.next().or_else(|| {
            let further = further
                .get_or_insert_with(|| agenda.starts.further(&model, &descent.problem.evaluator));
            let is_extra = agree && tried >= LEAST_STARTS && options.starts.is_none();
            if is_extra { further.next_at_hand() } else { further.next() }
        });
        let Some(mut start) = next else { break };
        agenda.integers.iter().for_each(|&(i, value)| start[i] = value);
        let has_optimum = endings.iter().any(|ending| ending.stop == Stop::Regular);
        let rivals = if options.starts.is_some() { &[] } else { &endings[..] };
        let steps = if has_optimum || tried >= LEAST_STARTS { goal.steps / 4 } else { goal.steps };
        let began = descent.problem.budget.evaluations;
        let is_hurried = agree && has_optimum && !is_sparse;
        let deadline = if is_hurried { began + grace } else { usize::MAX };
        let mut ending = descent.run(&start, Goal { rivals, steps, deadline, ..goal });
        if !has_optimum {
            grace = grace.max(descent.problem.budget.evaluations - began);
        }
        // A descent from a user's far start can travel as far as one that escapes.
        let is_users = has_users && endings.is_empty();
        let is_escape = ending.stop == Stop::Unbounded && !is_users;
        let is_last =
            is_unimodal && (matches!(ending.stop, Stop::Regular | Stop::Flat) || is_escape);
        if !is_last || agenda.is_subsample {
            descent.keep_face(&mut ending);
        }
        if ending.stop != Stop::Impossible {
            tried += 1;
            let ties = |other: &Ending| !beats(other, &ending) && !beats(&ending, other);
            let candidates = || endings.iter().filter(|other| is_candidate(other));
            agree &= ending.stop == Stop::Repeated
                || (ending.stop == Stop::Regular && candidates().all(ties));
            if is_candidate(&ending) && candidates().all(|other| ending.value < other.value - 1e-3)
            {
                last_gain = tried;
            }
        }
        if ending.stop != Stop::Repeated {
            endings.push(ending);
        }
        let is_cheap = descent.problem.budget.evaluations - spent < EASY_EVALUATIONS;
        let stiff = endings.iter().filter(|ending| ending.stop == Stop::Stiff).count();
        let goes_on = match options.starts {
            Some(starts) => tried < starts,
            None if is_last || stiff >= MOST_STIFF => false,
            None if agree => match enough {
                Some(enough) => tried < enough,
                None => tried < LEAST_STARTS || (tried < EASY_STARTS && is_cheap),
            },
            None => tried < MOST_STARTS.min(last_gain + PATIENCE),
        };
        if !goes_on || descent.problem.budget.is_spent() {
            break;
        }
    }
    endings
}

/// Removes the ending to judge: the lowest, with ties going to a regular one and then to the
/// earliest. Spikes and cliffs count only when there is nothing else.
pub(super) fn take_best(endings: &mut Vec<Ending>) -> Ending {
    let rank = |ending: &Ending| match ending.stop {
        _ if is_candidate(ending) => 0,
        Stop::Unbounded => 1,
        Stop::Impossible => 3,
        _ => 2,
    };
    let is_preferred = |new: &Ending, old: &Ending| {
        let is_more_regular =
            new.stop == Stop::Regular && old.stop != Stop::Regular && !beats(old, new);
        rank(new) < rank(old) || (rank(new) == rank(old) && (beats(new, old) || is_more_regular))
    };
    let best = (1..endings.len())
        .fold(0, |best, i| if is_preferred(&endings[i], &endings[best]) { i } else { best });
    endings.remove(best)
}

/// The verdict on the best of the endings, of which there is at least one.
pub(super) fn choose(descent: &mut Descent, mut endings: Vec<Ending>) -> Result<Optimum> {
    descent.problem.budget.check()?;
    let best = take_best(&mut endings);
    // A ridge or a plateau that is not even near where the objective is unbounded is no answer.
    let spike = endings
        .iter()
        .position(|ending| ending.stop == Stop::Unbounded)
        .filter(|_| best.stop != Stop::Regular);
    match (judge(descent, best), spike) {
        (Err(error), Some(spike)) if !descent.problem.budget.is_spent() => {
            match endings.iter().any(|ending| ending.stop == Stop::Regular) {
                true => Err(error),
                false => judge(descent, endings.swap_remove(spike)),
            }
        }
        (verdict, _) => verdict,
    }
}
