//! The way back from an estimate that is infinite, as `phi` at its limit or a cure model's median.

use super::path::{Path, Station, tolerate};
use super::rough::Flanks;
use crate::Result;
use crate::optimize::{Solution, Target};

/// The roots of the deviance at which a report's parameters are tried, in search of a finite value.
const REACHES: [f64; 4] = [1.0, 2.0, 4.0, 8.0];

impl Path<'_, '_> {
    /// A finite point inside the interval, if there is one.
    pub(super) fn leave_infinity(
        &mut self,
        start: &Station,
        goal: f64,
        direction: f64,
        bound: f64,
    ) -> Result<Option<Station>> {
        let (mut from, mut base) =
            (start.solution.clone(), if bound.is_finite() { bound } else { 0.0 });
        let (mut distance, mut growth) = (100.0, 100.0);
        if let Target::Report { .. } = self.target {
            let Some(foothold) = self.foothold(&start.solution)? else { return Ok(None) };
            let value = foothold.values[self.held.len() - 1];
            (from, distance, growth) =
                (foothold, if value == 0.0 { 1.0 } else { 0.05 * value.abs() }, 2.0);
            base = value + direction * distance;
        }
        for _ in 0..19 {
            let solution = self.move_to(base - direction * distance, &from)?;
            let station = self.station(solution, direction);
            if station.root < goal {
                return Ok(Some(station));
            } else if station.root.is_finite() {
                from = station.solution;
            }
            distance *= growth;
        }
        Ok(None)
    }

    /// Somewhere to start from in place of `origin`, where the one report that is held is infinite:
    /// the nearest point on the profiles of its parameters at which it is finite.
    pub(super) fn foothold(&self, origin: &Solution) -> Result<Option<Solution>> {
        let (inputs, mut evaluator) = (self.fit.free_inputs(self.target), self.fit.evaluator());
        for (reach, &input) in
            REACHES.iter().flat_map(|&reach| inputs.iter().map(move |at| (reach, at)))
        {
            let Some(Flanks { span, points }) = tolerate(self.fit.flanks(input, reach))? else {
                continue;
            };
            for point in points.into_iter().filter(|own| !span.is_far(span.position(own[input]))) {
                let mut values = origin.values.clone();
                values[self.held.len() - 1] = self.target.value_at(&mut evaluator, &point);
                if values.iter().all(|value| value.is_finite()) {
                    let tangent = origin.tangent.map(|_| 0.0);
                    return Ok(Some(Solution { values, point, tangent, ..origin.clone() }));
                }
            }
        }
        Ok(None)
    }
}
