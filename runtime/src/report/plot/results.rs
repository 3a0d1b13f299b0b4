//! Plots of profiles, contours and comparisons.

use plotters::style::RGBColor;

use super::Plot;
use super::panel::{Axis, BLUE, GREY, Mark, Panel, RED, Ticks, extent};
use crate::report::text::{count, percent, significant};
use crate::{Comparison, ComparisonRow, Contour, End, Error, Profile, Result};

/// The most fits that a comparison shows.
const MOST_FITS: usize = 40;

impl Profile {
    /// The deviance against the value, with the cut-off, the estimate and the limits.
    ///
    /// # Errors
    /// `Usage` if the profile has no finite point.
    pub fn plot(&self) -> Result<Plot> {
        let Self { name, cutoff, interval, .. } = self;
        let mut curve: Vec<_> = self.points.iter().map(|at| [at.value, at.deviance]).collect();
        curve.retain(|[_, deviance]| deviance.is_finite());
        let Some([first, last]) = extent(curve.iter().map(|&[value, _]| value)) else {
            return Err(Error::usage(format!(
                "the profile of `{name}` has no finite point to plot; print it instead"
            )));
        };
        let x = Axis::new(name).whole_if(self.is_discrete && is_whole(&curve));
        let mut panel = Panel::new(x, Axis::new("deviance").reaching(&[0.0]));

        // Far from the estimate an integer's deviance can be so great as to flatten the rest.
        let (top, total) = (25.0 * cutoff, curve.len());
        let is_high = |point: &[f64; 2]| point[1] > top;
        if self.is_discrete && curve.iter().filter(|point| !is_high(point)).count() > 2 {
            curve.retain(|point| !is_high(point));
            let (hidden, top) = (total - curve.len(), significant(top, 2));
            panel.note = (hidden > 0).then(|| format!("{hidden} values lie above {top}."));
        }
        let mark = match self.is_discrete {
            true => Mark::Points(curve.into_iter().map(|point| (point, 1.0)).collect()),
            false => Mark::Line(curve),
        };
        panel.add("profile", BLUE, mark);
        let across = Mark::Guides(vec![[[first, *cutoff], [last, *cutoff]]]);
        panel.add(format!("cut-off {}", significant(*cutoff, 3)), GREY, across);
        let ends = [(interval.lower, interval.lower_end), (interval.upper, interval.upper_end)];
        let limits = ends.into_iter().filter(|&(_, end)| end == End::Closed);
        let limits = limits.map(|(limit, _)| [[limit, 0.0], [limit, *cutoff]]);
        panel.add(interval.to_string(), RED, Mark::Guides(limits.collect()));
        let estimate = match interval.estimate {
            estimate if estimate.fract() == 0.0 => count(estimate),
            estimate => significant(estimate, 5),
        };
        panel.add(
            format!("estimate {estimate}"),
            RED,
            Mark::Markers(vec![[interval.estimate, 0.0]]),
        );
        let of = if self.is_map { "posterior" } else { "likelihood" };
        Ok(Plot::of(format!("Profile {of} of {name}"), vec![panel]))
    }
}

fn is_whole(curve: &[[f64; 2]]) -> bool {
    curve.iter().all(|[value, _]| value.fract() == 0.0)
}

impl Contour {
    /// The regions, darker towards the estimate.
    ///
    /// # Errors
    /// `Usage` if it has no region.
    pub fn plot(&self) -> Result<Plot> {
        if self.regions.is_empty() {
            return Err(Error::usage("the contour has no region to plot; give at least one level"));
        }
        let [first, second] = &self.names;
        let mut panel = Panel::new(Axis::new(first), Axis::new(second));
        let mut regions: Vec<_> = self.regions.iter().collect();
        regions.sort_by(|a, b| b.level.total_cmp(&a.level));
        // Each open region was cut off at a place of its own, so all keep to the widest one's box.
        let ends = [0, 1].map(|side| extent(regions[0].boundary.iter().map(|point| point[side])));
        let boxed = |point: &[f64; 2]| {
            [0, 1].map(|side| ends[side].map_or(point[side], |[a, b]| point[side].clamp(a, b)))
        };
        for (depth, region) in regions.iter().enumerate() {
            let strength = (depth + 1) as f64 / regions.len() as f64;
            let tint = |full: u8| (255.0 - strength * f64::from(255 - full)) as u8;
            let label = percent(region.level) + if region.is_open { ", open" } else { "" };
            let colour = RGBColor(tint(BLUE.0), tint(BLUE.1), tint(BLUE.2));
            panel.add(label, colour, Mark::Region(region.boundary.iter().map(boxed).collect()));
        }
        panel.add("estimate", RED, Mark::Markers(vec![self.estimate]));
        if regions.iter().any(|region| region.is_open) {
            panel.note = Some("An open region is cut off, or ends at a bound.".into());
        }
        Ok(Plot::of(format!("Joint confidence regions of {first} and {second}"), vec![panel]))
    }
}

impl Comparison {
    /// Each fit's AIC and BIC above the lowest, with its Akaike weight. The best 40 are shown.
    ///
    /// # Errors
    /// `Usage` if it has no row.
    pub fn plot(&self) -> Result<Plot> {
        let (total, shown) = (self.rows.len(), self.rows.len().min(MOST_FITS));
        if shown == 0 {
            return Err(Error::usage("the comparison has no fit to plot; give at least one"));
        }
        let rows = || self.rows[..shown].iter().rev();
        let names = rows().map(|row| format!("{} ({:.0}%)", row.name, 100.0 * row.aic.weight));
        let y = Axis::new("fit (Akaike weight)").ticks(Ticks::Names(names.collect()));
        let x = Axis::new("difference from the lowest").reaching(&[0.0, 2.0]);
        let mut panel = Panel::new(x, y.reaching(&[-0.5, shown as f64 - 0.5]));
        let mut add = |label, colour, shift: f64, difference: fn(&ComparisonRow) -> f64| {
            let ends = rows().zip(0..).map(|(row, at)| [difference(row), f64::from(at) + shift]);
            let stems = ends.clone().flat_map(|[x, y]| [[0.0, y], [x, y], [f64::NAN; 2]]);
            panel.add("", colour, Mark::Line(stems.collect()));
            panel.add(label, colour, Mark::Markers(ends.collect()));
        };
        add("ΔAIC", BLUE, 0.15, |row| row.aic.difference);
        add("ΔBIC", RED, -0.15, |row| row.bic.difference);
        panel.note = (shown < total).then(|| format!("The best {shown} of {total} fits."));
        let title = format!("Fits of {} observations, ranked by AIC", count(self.n));
        Ok(Plot::of(title, vec![panel]).size(720, 130 + 44 * shown as u32))
    }
}
