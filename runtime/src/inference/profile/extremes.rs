//! The interval of a report with corners or steps, as its least and greatest value over the joint
//! region of its parameters. A constraint on such a report cannot be followed.

use nalgebra::DVector;
use wilks_plan::{Order, Texture};

use super::bracket::roundest;
use super::ellipsoid::Ellipsoid;
use super::path::{Path, tolerate};
use super::search::Limit;
use crate::inference::{End, Fit};
use crate::model::{Evaluator, Rowwise, State};
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, Result};

/// The most parameters under a report. The work grows as their fourth power.
const MOST_INPUTS: usize = 30;
/// The most points from which the region is searched for one end.
const MOST_STARTS: usize = 6;
/// The share of the parameters' intervals over which a rough extreme is refined.
const CLOSE: f64 = 0.03;

/// A report, with the values of its parameters at which the deviance is within a cut-off.
struct Extremes<'f, 'a> {
    report: Target,
    texture: Texture,
    evaluator: Evaluator<'a>,
    inputs: Vec<usize>,
    /// The interval of each input.
    limits: Vec<[Limit; 2]>,
    cutoff: f64,
    /// Holds the inputs, and was last at `from`.
    path: Path<'f, 'a>,
    from: Solution,
    /// −1 while the least value is sought, and 1 for the greatest.
    sign: f64,
}

/// Values of the inputs within the region, with the report there times the sign.
#[derive(Clone)]
struct Place {
    inputs: DVector<f64>,
    height: f64,
}

/// A coordinate's limits, and the best point at each that is finite.
pub(super) struct Flanks {
    limits: [Limit; 2],
    pub points: Vec<Vec<f64>>,
}

impl Fit<'_> {
    /// The limits of a report that is not smooth. `None` for any other target, and where the
    /// region has too many dimensions, no end, or an edge that a support sets.
    pub(super) fn extremes(&self, target: Target, goal: f64) -> Result<Option<[Limit; 2]>> {
        let texture = target.texture(&self.model);
        if texture == Texture::Smooth {
            return Ok(None);
        }
        let inputs = self.free_inputs(target);
        if !(1..=MOST_INPUTS).contains(&inputs.len())
            || target.input_in(&self.model, State::Integer).is_some()
        {
            return Ok(None);
        }
        let (mut limits, mut starts) = (Vec::new(), vec![self.point().to_vec()]);
        for &input in &inputs {
            let Some(Flanks { limits: ends, points }) = self.flanks(input, goal)? else {
                return Ok(None);
            };
            if ends.iter().any(|end| end.value.is_infinite()) {
                return Ok(None);
            }
            limits.push(ends);
            starts.extend(points);
        }
        let held: Vec<_> = inputs.iter().map(|&at| Target::Coordinate(at)).collect();
        let mut path = Path::new(self, &held, Accuracy::Tight);
        let (from, evaluator, cutoff) = (path.origin(), self.evaluator(), goal * goal);
        let (report, sign) = (target, 1.0);
        let mut extremes =
            Extremes { report, texture, evaluator, inputs, limits, cutoff, path, from, sign };
        let Some(lower) = extremes.find(-1.0, &starts)? else { return Ok(None) };
        Ok(extremes.find(1.0, &starts)?.map(|upper| [lower, upper]))
    }

    /// The free coordinates under a report. Of a factor's levels, one row has only its own.
    pub(super) fn free_inputs(&self, target: Target) -> Vec<usize> {
        let is_free = |at: &usize| self.model.coordinates()[*at].state == State::Free;
        let mut inputs: Vec<_> = target.inputs(&self.model).filter(is_free).collect();
        let Target::Report { report, row } = target else { return inputs };
        let is_scalar =
            |at: usize| self.model.span(self.model.coordinates()[at].parameter).len() == 1;
        self.evaluator().rows(
            Rowwise::Report(report),
            self.point(),
            Order::Gradient,
            &mut |block| {
                let place = row.checked_sub(block.first_row);
                if let Some(own) =
                    place.and_then(|at| block.slopes.chunks(block.width.max(1)).nth(at))
                {
                    inputs.retain(|&at| is_scalar(at) || own.iter().any(|slope| slope.0 == at));
                }
            },
        );
        inputs
    }

    /// `None` if the limits cannot be found.
    pub(super) fn flanks(&self, at: usize, goal: f64) -> Result<Option<Flanks>> {
        let mut path = Path::new(self, &[Target::Coordinate(at)], Accuracy::Tight);
        let origin = path.origin();
        let Some(limits) = tolerate(path.limits(&origin, goal))? else { return Ok(None) };
        let mut points = Vec::new();
        for limit in limits.iter().filter(|limit| limit.value.is_finite()) {
            let found = path.trace(&origin, &[limit.value])?.pop();
            let is_within = |found: &Solution| path.deviance(found) < goal * goal * (1.0 + 1e-6);
            points.extend(found.filter(is_within).map(|found| found.point));
        }
        Ok(Some(Flanks { limits, points }))
    }
}

impl Extremes<'_, '_> {
    /// One end, from points that are within the region.
    fn find(&mut self, sign: f64, starts: &[Vec<f64>]) -> Result<Option<Limit>> {
        self.sign = sign;
        let mut places = Vec::new();
        for point in starts {
            let inputs = DVector::from_fn(self.inputs.len(), |k, _| point[self.inputs[k]]);
            places.push(self.place(inputs));
        }
        let estimate = places[0].height;
        places.sort_by(|a, b| b.height.total_cmp(&a.height));
        let Some(best) = (match self.limits[..] {
            [[lower, upper]] => Some(self.scan(places.swap_remove(0), lower.value, upper.value)),
            _ => self.climb(&places)?,
        }) else {
            return Ok(None);
        };
        let is_on_edge = match self.texture {
            Texture::Stepped => {
                best.height != estimate
                    || self.limits.concat().iter().all(|own| own.end == End::Closed)
            }
            _ => self.solve(&best.inputs)?.is_none_or(|deviance| deviance > 0.999 * self.cutoff),
        };
        Ok(Some(match is_on_edge || !estimate.is_finite() {
            true => Limit::closed(sign * best.height),
            false => Limit::open(roundest(sign * best.height, 1e-6 * (best.height - estimate))),
        }))
    }

    /// The highest of a fine grid along the one input, and then of ever finer ones around that.
    fn scan(&mut self, mut best: Place, lower: f64, upper: f64) -> Place {
        let (mut step, mut count) = ((upper - lower) / 256.0, 256);
        for _ in 0..16 {
            let centre = best.inputs[0];
            let values = (-count..=count).map(|index| centre + f64::from(index) * step);
            for value in values.filter(|value| (lower..=upper).contains(value)) {
                let place = self.place(DVector::from_element(1, value));
                best = if place.height > best.height { place } else { best };
            }
            (step, count) = (step / 4.0, 4);
        }
        best
    }

    /// The highest place that searches find from those of `places` that lie on different faces.
    fn climb(&mut self, places: &[Place]) -> Result<Option<Place>> {
        let widths = self.limits.iter().map(|[lower, upper]| upper.value - lower.value);
        let widths = DVector::from_iterator(self.inputs.len(), widths);
        let (mut best, mut faces) = (places[0].clone(), Vec::<DVector<f64>>::new());
        for place in places.iter().filter(|place| place.height.is_finite()) {
            let face = self.slopes(&place.inputs).component_mul(&widths).normalize();
            if faces.len() == MOST_STARTS || faces.iter().any(|known| known.dot(&face) > 0.98) {
                continue;
            }
            faces.push(face);
            let Some(found) = self.search(place, &widths, 1e-4)? else { return Ok(None) };
            best = if found.height > best.height { found } else { best };
        }
        // A cut can lose the extreme of a curved region, so the search goes on until it stays put.
        for _ in 0..100 {
            self.solve(&best.inputs)?;
            let branch = self.path.improve(&self.from)?;
            let reach = &widths * if branch.is_some() { 1.0 } else { CLOSE };
            self.from = branch.unwrap_or_else(|| self.from.clone());
            let Some(found) = self.search(&best, &reach, 1e-7)? else { return Ok(None) };
            let moved = (&found.inputs - &best.inputs).component_div(&widths).amax();
            best = found;
            if moved < 0.5 * CLOSE {
                return Ok(Some(best));
            }
        }
        Ok(None)
    }

    /// The highest place within `reach` of `start`, to this share of the report's range there.
    fn search(&mut self, start: &Place, reach: &DVector<f64>, share: f64) -> Result<Option<Place>> {
        let (mut best, size) = (start.clone(), self.inputs.len());
        let mut ellipsoid = Ellipsoid::around(start.inputs.clone(), reach);
        let mut enough = None;
        for _ in 0..60 * size * (size + 1) {
            let (centre, axes) = (&ellipsoid.centre, &ellipsoid.axes);
            let excess = |k: usize| centre[k] - self.clamped(k, centre[k]);
            if let Some(k) = (0..size).find(|&k| excess(k) != 0.0) {
                let normal = axes.row(k).transpose() * excess(k).signum();
                ellipsoid.cut(&normal);
                continue;
            }
            let place = self.place(centre.clone());
            if place.height > best.height || place.height == f64::NEG_INFINITY {
                match self.solve(centre)? {
                    Some(deviance) if deviance > self.cutoff => {}
                    Some(_) if place.height > best.height => best = place,
                    _ if self.retreat(&best.inputs, centre)? => {}
                    _ => return Ok(None),
                }
                if best.inputs != *centre {
                    let normal = axes.tr_mul(&DVector::from_row_slice(&self.from.slopes));
                    if !normal.norm().is_normal() {
                        return Ok(None);
                    }
                    ellipsoid.cut(&normal);
                    continue;
                }
            }
            let ascent = self.ascent(&ellipsoid)?;
            let room = ascent.norm();
            let is_small = room <= share * *enough.get_or_insert(room);
            if !room.is_normal() || is_small && self.texture == Texture::Kinked {
                break;
            }
            ellipsoid.cut(&-ascent);
        }
        Ok(Some(best))
    }

    /// Solves at a place between these two that is possible but past the cut-off, if there is one.
    fn retreat(&mut self, inside: &DVector<f64>, impossible: &DVector<f64>) -> Result<bool> {
        let (mut share, mut step) = (0.5, 0.5);
        for _ in 0..20 {
            step /= 2.0;
            match self.solve(&inside.lerp(impossible, share))? {
                Some(deviance) if deviance > self.cutoff => return Ok(true),
                Some(_) => share += step,
                None => share -= step,
            }
        }
        Ok(false)
    }

    /// The normal of the plane past which the report is higher than at the centre, along the axes.
    /// For steps it comes from where each axis meets the next one, and is 0 if none does.
    fn ascent(&mut self, Ellipsoid { centre, axes }: &Ellipsoid) -> Result<DVector<f64>> {
        let slopes = self.slopes(centre);
        if self.texture == Texture::Kinked {
            return Ok(axes.tr_mul(&slopes));
        } else if slopes.amax() > 0.0 {
            return Err(Error::usage(
                "a report of several parameters that both slopes and jumps has no profile that \
                 can be followed; report its parts one by one, or use `bootstrap`",
            ));
        }
        let (level, furthest) = (self.place(centre.clone()).height, 4.0 * centre.len() as f64);
        let reciprocals = axes.column_iter().map(|axis| {
            let mut is_higher = |length: f64| self.place(centre + axis * length).height > level;
            let lengths = [0.25, 1.0, furthest].into_iter().flat_map(|length| [length, -length]);
            let Some(mut far) = { lengths }.find(|&length| is_higher(length)) else { return 0.0 };
            let mut near = 0.0_f64;
            for _ in 0..50 {
                let middle = near.midpoint(far);
                *(if is_higher(middle) { &mut far } else { &mut near }) = middle;
                if near / far > 0.999 {
                    break;
                }
            }
            far.recip()
        });
        Ok(DVector::from_vec(reciprocals.collect()))
    }

    /// The deviance with the inputs held at these values, if it is finite and can be found.
    fn solve(&mut self, inputs: &DVector<f64>) -> Result<Option<f64>> {
        let Some(found) = self.path.try_solve(inputs.as_slice(), &self.from)? else {
            return Ok(None);
        };
        self.from = found;
        Ok(Some(self.path.deviance(&self.from)))
    }

    fn clamped(&self, input: usize, value: f64) -> f64 {
        value.clamp(self.limits[input][0].value, self.limits[input][1].value)
    }

    fn point(&self, inputs: &DVector<f64>) -> Vec<f64> {
        let mut point = self.from.point.clone();
        self.inputs.iter().zip(inputs).for_each(|(&at, &value)| point[at] = value);
        point
    }

    /// Where the report is not a number, its height is −∞.
    fn place(&mut self, inputs: DVector<f64>) -> Place {
        let point = self.point(&inputs);
        let value = self.report.value_at(&mut self.evaluator, &point);
        Place { inputs, height: (self.sign * value).max(f64::NEG_INFINITY) }
    }

    /// The derivatives of the height in the inputs.
    fn slopes(&mut self, inputs: &DVector<f64>) -> DVector<f64> {
        let point = self.point(inputs);
        let all = self.report.slopes_at(&mut self.evaluator, &point);
        let slope = |at: usize| all.iter().find(|own| own.0 == at).map_or(0.0, |own| own.1);
        DVector::from_fn(inputs.len(), |k, _| self.sign * slope(self.inputs[k]))
    }
}
