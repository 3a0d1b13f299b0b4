//! The least and greatest value of a report over the joint region of its continuous parameters.

use nalgebra::DVector;
use wilks_plan::Texture;

use super::bracket::roundest;
use super::ellipsoid::Ellipsoid;
use super::path::Path;
use super::search::Limit;
use super::span::Span;
use crate::inference::{End, Fit};
use crate::model::Evaluator;
use crate::optimize::{Accuracy, Solution, Target};
use crate::{Error, Result};

/// The most points from which the region is searched for one end.
const MOST_STARTS: usize = 6;
/// The share of the parameters' intervals over which a rough extreme is refined.
const CLOSE: f64 = 0.03;

/// A report, with the values of its parameters at which the deviance is within a cut-off.
pub(super) struct Extremes<'f, 'a> {
    report: Target,
    texture: Texture,
    evaluator: Evaluator<'a>,
    inputs: Vec<Span>,
    cutoff: f64,
    /// Holds the inputs, and was last at `from`.
    path: Path<'f, 'a>,
    from: Solution,
    /// −1 while the least value is sought, and 1 for the greatest.
    sign: f64,
}

/// Positions of the inputs within the region, with the report there times the sign.
#[derive(Clone)]
struct Place {
    inputs: DVector<f64>,
    height: f64,
}

/// One end of a report's interval, and the best point that gives it.
#[derive(Clone)]
pub(super) struct Extreme {
    pub limit: Limit,
    pub point: Vec<f64>,
}

impl<'f, 'a> Extremes<'f, 'a> {
    pub fn new(fit: &'f Fit<'a>, report: Target, inputs: Vec<Span>, cutoff: f64) -> Self {
        let held: Vec<_> = inputs.iter().map(|span| Target::Coordinate(span.at)).collect();
        let mut path = Path::new(fit, &held, Accuracy::Tight);
        let (from, evaluator) = (path.origin(), fit.evaluator());
        let texture = report.texture(&fit.model);
        Self { report, texture, evaluator, inputs, cutoff, path, from, sign: 1.0 }
    }

    /// One end, from points that are within the region, the first of them the estimate.
    /// `None` if the search loses its way.
    pub fn find(&mut self, sign: f64, starts: &[Vec<f64>]) -> Result<Option<Extreme>> {
        self.sign = sign;
        let mut places = Vec::new();
        for point in starts {
            places.push(self.place(self.each(|span| span.position(point[span.at]))));
        }
        let estimate = places[0].height;
        places.sort_by(|a, b| b.height.total_cmp(&a.height));
        let Some(best) = (match self.inputs[..] {
            [only] => Some(self.scan(places.swap_remove(0), only.range())),
            _ => self.climb(&places)?,
        }) else {
            return Ok(None);
        };
        let (deviance, point) = (self.solve(&best.inputs)?, self.point(&best.inputs));
        if let Some(height) = self.height_beyond(&best) {
            let limit = Limit::open(sign * height);
            return Ok((!height.is_nan()).then_some(Extreme { limit, point }));
        }
        let is_on_edge = match self.texture {
            Texture::Stepped => {
                best.height != estimate
                    || self
                        .inputs
                        .iter()
                        .flat_map(|span| span.limits)
                        .all(|own| own.end == End::Closed)
            }
            _ => deviance.is_none_or(|deviance| deviance > 0.999 * self.cutoff),
        };
        let limit = match is_on_edge || !estimate.is_finite() {
            true => Limit::closed(sign * best.height),
            false => Limit::open(roundest(sign * best.height, 1e-6 * (best.height - estimate))),
        };
        Ok(Some(Extreme { limit, point }))
    }

    /// The height at infinity, if `best` is far out along an input and the report still climbs
    /// there. It is NaN if the report has no value at infinity.
    fn height_beyond(&mut self, best: &Place) -> Option<f64> {
        let mut spans = self.inputs.iter().zip(&best.inputs);
        let (span, _) = spans.find(|(span, position)| span.is_far(**position))?;
        let (at, mut point) = (span.at, self.point(&best.inputs));
        let far = point[at];
        let [further, last] = [1e3, f64::INFINITY].map(|factor| {
            point[at] = factor * far;
            self.sign * self.report.value_at(&mut self.evaluator, &point)
        });
        (further > best.height + 1e-7 * best.height.abs()).then_some(last)
    }

    /// The highest of a fine grid along the one input, and then of ever finer ones around that.
    fn scan(&mut self, mut best: Place, [lower, upper]: [f64; 2]) -> Place {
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
        let widths = self.each(|span| span.range()[1] - span.range()[0]);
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
            let excess = |k: usize| centre[k] - self.inputs[k].clamped(centre[k]);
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
                    let slopes = DVector::from_row_slice(&self.from.slopes);
                    let rates = self.each(|span| span.rate(self.from.point[span.at]));
                    let normal = axes.tr_mul(&slopes.component_mul(&rates));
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

    /// The deviance with the inputs held at these positions, if it is finite and can be found.
    fn solve(&mut self, inputs: &DVector<f64>) -> Result<Option<f64>> {
        let point = self.point(inputs);
        let values = self.each(|span| point[span.at]);
        let Some(found) = self.path.try_solve(values.as_slice(), &self.from)? else {
            return Ok(None);
        };
        self.from = found;
        Ok(Some(self.path.deviance(&self.from)))
    }

    fn each(&self, of: impl Fn(&Span) -> f64) -> DVector<f64> {
        DVector::from_iterator(self.inputs.len(), self.inputs.iter().map(of))
    }

    fn point(&self, inputs: &DVector<f64>) -> Vec<f64> {
        let mut point = self.from.point.clone();
        self.inputs.iter().zip(inputs).for_each(|(span, &own)| point[span.at] = span.value(own));
        point
    }

    /// Where the report is not a number, its height is −∞.
    fn place(&mut self, inputs: DVector<f64>) -> Place {
        let point = self.point(&inputs);
        let value = self.report.value_at(&mut self.evaluator, &point);
        Place { inputs, height: (self.sign * value).max(f64::NEG_INFINITY) }
    }

    /// The derivatives of the height in the inputs' positions.
    fn slopes(&mut self, inputs: &DVector<f64>) -> DVector<f64> {
        let point = self.point(inputs);
        let all = self.report.slopes_at(&mut self.evaluator, &point);
        let slope = |at: usize| all.iter().find(|own| own.0 == at).map_or(0.0, |own| own.1);
        self.each(|span| self.sign * slope(span.at) * span.rate(point[span.at]))
    }
}
