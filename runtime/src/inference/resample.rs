//! Draws the weights of one bootstrap replicate.

use rand::Rng;
use rand_distr::{Binomial, Uniform};

use super::sample::{Layer, Stratum};
use super::scores::Clusters;

/// Draws as many observations as there are, with replacement, from each stratum.
pub(super) struct Resampler<'s> {
    strata: &'s [Stratum],
    clusters: Option<&'s Clusters>,
    /// For each stratum, the frequencies of its layers end to end.
    urns: Vec<Urn>,
    terms: usize,
}

/// A multinomial distribution over cells that hold so many observations each.
struct Urn {
    frequency: Vec<f64>,
    total: f64,
    /// The cell of each observation, where they are few enough to draw one by one.
    cells: Option<Vec<u32>>,
}

impl<'s> Resampler<'s> {
    /// `terms` is the number of terms in the model's plan.
    pub fn new(strata: &'s [Stratum], clusters: Option<&'s Clusters>, terms: usize) -> Self {
        let pooled = |stratum: &Stratum| {
            Urn::new(stratum.layers.iter().flat_map(Layer::frequencies).collect())
        };
        let urns = match clusters {
            Some(clusters) => vec![Urn::new(vec![1.0; clusters.count])],
            None => strata.iter().map(pooled).collect(),
        };
        Self { strata, clusters, urns, terms }
    }

    /// New weights for each term of the sample.
    pub fn draw(&self, random: &mut impl Rng) -> Vec<Option<Vec<f64>>> {
        let mut counts: Vec<_> = self.urns.iter().map(|urn| urn.draw(random)).collect();
        let mut weights = vec![None; self.terms];
        for (index, stratum) in self.strata.iter().enumerate() {
            for (depth, layer) in stratum.layers.iter().enumerate().rev() {
                let drawn: Vec<f64> = match self.clusters {
                    Some(clusters) => {
                        let rows = layer.frequencies().zip(&clusters.codes);
                        rows.map(|(frequency, &cluster)| frequency * counts[0][cluster]).collect()
                    }
                    None if depth == 0 => std::mem::take(&mut counts[index]),
                    None => counts[index].split_off(depth * stratum.row_count),
                };
                layer.terms[1..].iter().for_each(|&term| weights[term] = Some(drawn.clone()));
                weights[layer.terms[0]] = Some(drawn);
            }
        }
        weights
    }
}

impl Urn {
    fn new(frequency: Vec<f64>) -> Self {
        let total: f64 = frequency.iter().sum();
        let is_small = total <= 8.0 * frequency.len() as f64 && total < f64::from(u32::MAX);
        let cells = (is_small && frequency.iter().all(|count| count.fract() == 0.0)).then(|| {
            let cells = frequency.iter().zip(0..);
            cells.flat_map(|(&count, cell)| std::iter::repeat_n(cell, count as usize)).collect()
        });
        Self { frequency, total, cells }
    }

    /// A count for each cell, with the same total.
    fn draw(&self, random: &mut impl Rng) -> Vec<f64> {
        let mut counts = vec![0.0; self.frequency.len()];
        if let Some(cells) = &self.cells {
            let Ok(uniform) = Uniform::new(0, cells.len() as u32) else { return counts };
            for drawn in random.sample_iter(uniform).take(cells.len()) {
                counts[cells[drawn as usize] as usize] += 1.0;
            }
            return counts;
        }
        // Each cell's count is binomial, given the counts before it. A fractional total is drawn
        // as the nearest whole one, and scaled back.
        let draws = self.total.round().min(2f64.powi(53));
        let (mut left, mut mass) = (draws as u64, self.total);
        let last = self.frequency.iter().rposition(|&frequency| frequency > 0.0);
        for (cell, &frequency) in
            self.frequency.iter().enumerate().filter(|(_, count)| **count > 0.0)
        {
            let share =
                if Some(cell) == last || frequency >= mass { 1.0 } else { frequency / mass };
            let drawn = Binomial::new(left, share).map_or(0, |binomial| random.sample(binomial));
            counts[cell] = drawn as f64 * (self.total / draws);
            (left, mass) = (left - drawn, mass - frequency);
        }
        counts
    }
}
