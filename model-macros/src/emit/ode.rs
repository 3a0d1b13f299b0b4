//! The right-hand side of the differential equations, with its sensitivities.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expression::{local, statements};
use crate::graph::{Node, Op, reachable};
use crate::plan::ode::Equations;

/// An expression of the runtime's type `Equations`.
///
/// The sensitivities are two loops around straight-line code: lanes run across parameter i, and
/// the inner loop across parameter j. Each node is computed in the outermost place that it can be.
pub fn equations(equations: &Equations, krate: &TokenStream) -> TokenStream {
    let private = quote!(#krate::__private);
    let (states, coefficients) = (equations.states.len(), equations.coefficients.len());
    let (parameters, leaves) = (equations.parameters, leaves(equations));
    let all = reachable(&equations.rates.concat(), |_| false);
    if all.iter().any(|node| matches!(node.op(), Op::Routine { .. })) {
        return quote!(::core::compile_error!(
            "a rate has an integral or a root that depends on time or a state; give it a formula"
        ));
    }

    let mut depths = HashMap::new();
    for &node in &all {
        let of_arguments = node.arguments().iter().map(|argument| depths[argument]).max();
        depths.insert(node, leaves.get(&node).map_or(of_arguments.unwrap_or(0), |leaf| leaf.0));
    }
    let given = |node| leaves.get(&node).map(|leaf| leaf.1.clone()).or(call(node, &private));
    let [outer, middle, inner] = [0, 1, 2].map(|depth| {
        let nodes: Vec<Node> = all.iter().copied().filter(|node| depths[node] == depth).collect();
        let lets = statements(&nodes, given, krate);
        let (state, rate) = (0..states, equations.rates[depth].iter().map(|&rate| local(rate)));
        let set = if depth == 0 { quote!(set_value) } else { quote!(set) };
        quote!(#lets #(stages.#set(here, #state, #rate);)*)
    });

    quote!({
        struct Rates<'a, 'b>(&'a mut #private::Frame<'b>);
        impl #private::Vectorized for Rates<'_, '_> {
            type Output = ();
            #[inline(always)]
            fn run<L: #private::Lane>(self, token: L::Token) {
                let mut stages = self.0.stages::<L, #states, #coefficients, #parameters>(token);
                while stages.advance() {
                    let here = stages.values();
                    #outer
                    for i in stages.directions() {
                        let here = stages.first(i);
                        #middle
                        for j in stages.partners(i) {
                            let (here, _by_j) = (stages.second(i, j), stages.partner(j));
                            #inner
                        }
                    }
                }
            }
        }
        #private::Equations(|frame| {
            if ::core::cfg!(debug_assertions) {
                #private::Vectorized::run::<::core::primitive::f64>(Rates(frame), ());
            } else {
                #private::dispatch_within(#private::Frame::WIDTH, Rates(frame));
            }
        })
    })
}

/// How each placeholder is read, and inside how many loops.
fn leaves(equations: &Equations) -> HashMap<Node, (usize, TokenStream)> {
    let mut leaves = HashMap::from([
        (equations.time, (0, quote!(stages.time()))),
        (equations.midpoint, (0, quote!(stages.midpoint()))),
        (equations.rounding, (0, quote!(stages.rounding()))),
    ]);
    for (jets, kind) in [(&equations.states, "state"), (&equations.coefficients, "coefficient")] {
        let (lanes, uniform) = (format_ident!("{kind}"), format_ident!("uniform_{kind}"));
        for (position, jet) in jets.iter().enumerate() {
            let read = quote!(stages.#lanes(here, #position));
            leaves.extend([
                (jet.value, (0, quote!(stages.#uniform(here, #position)))),
                (jet.by_i, (1, read.clone())),
                (jet.by_both, (2, read)),
                (jet.by_j, (2, quote!(stages.#uniform(_by_j, #position)))),
            ]);
        }
    }
    leaves
}

/// A call of a primitive. It depends on values alone, so it is the same in every lane.
fn call(node: Node, private: &TokenStream) -> Option<TokenStream> {
    let Op::Call(function, position) = node.op() else { return None };
    let (function, arguments) = (format_ident!("{}", format!("{function:?}")), node.arguments());
    let arguments = arguments.iter().map(|&argument| local(argument));
    Some(quote!(stages.call(#private::Function::#function, #position, [#(#arguments),*])))
}
