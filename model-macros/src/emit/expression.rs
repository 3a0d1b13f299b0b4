//! Arithmetic as straight-line Rust, generic over lanes.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use wilks_plan::Arithmetic::{self, *};

use crate::graph::{Node, Op};

/// The variable that holds a node's value. The underscore is for those that end up unused.
pub fn local(node: Node) -> Ident {
    format_ident!("_v{}", node.index())
}

/// A `let` of [`local`] for each of `nodes`, which come arguments first. `leaf` gives the value of
/// each that is neither a literal nor arithmetic. A lane type `L` and its `token` must be in scope.
pub fn statements(
    nodes: &[Node],
    leaf: impl Fn(Node) -> Option<TokenStream>,
    krate: &TokenStream,
) -> TokenStream {
    let mut writer = Writer { lane: quote!(<L as #krate::__private::Lane>), uses: HashMap::new() };
    let mut lets = TokenStream::new();
    let leaves: Vec<_> = nodes.iter().map(|&node| leaf(node)).collect();
    for (&node, _) in nodes.iter().zip(&leaves).filter(|(_, leaf)| leaf.is_none()) {
        writer.uses.insert(node, 0);
        for argument in node.operands().iter() {
            writer.uses.entry(*argument).and_modify(|uses| *uses += 1);
        }
    }
    for (&node, leaf) in nodes.iter().zip(leaves) {
        let value = leaf.unwrap_or_else(|| match node.op() {
            Op::Number(bits) => writer.number(f64::from_bits(bits)),
            Op::Arithmetic(operation) => writer.arithmetic(operation, node),
            op => unreachable!("{op:?} is a leaf"),
        });
        let name = local(node);
        lets.extend(quote!(let #name: L = #value;));
    }
    lets
}

struct Writer {
    lane: TokenStream,
    /// How often each node that is computed here is used here.
    uses: HashMap<Node, usize>,
}

impl Writer {
    fn number(&self, number: f64) -> TokenStream {
        let (lane, bits) = (&self.lane, Literal::u64_unsuffixed(number.to_bits()));
        quote!(#lane::splat(token, ::core::primitive::f64::from_bits(#bits)))
    }

    /// The mask of the lanes where a condition holds.
    fn mask(&self, condition: Node) -> TokenStream {
        let (operands, is_own) = (condition.operands(), self.uses.contains_key(&condition));
        let is_simple = |node: &Node| self.uses.get(node) == Some(&1);
        // `and` and `or`, where nothing else needs their sides as numbers.
        match (condition.op(), &operands[..]) {
            (Op::Arithmetic(Multiply), sides @ &[a, b])
                if is_own && sides.iter().any(is_simple) =>
            {
                let (a, b) = (self.mask_once(a), self.mask_once(b));
                quote!(::core::ops::BitAnd::bitand(#a, #b))
            }
            (Op::Arithmetic(Select), &[a, one, b]) if is_own && one.is(1.0) => {
                let (a, b) = (self.mask_once(a), self.mask_once(b));
                quote!(::core::ops::BitOr::bitor(#a, #b))
            }
            _ => self.comparison(condition),
        }
    }

    /// The same, but opening only what has one use, so that the code cannot grow exponentially.
    fn mask_once(&self, condition: Node) -> TokenStream {
        if self.uses.get(&condition) == Some(&1) {
            self.mask(condition)
        } else {
            self.comparison(condition)
        }
    }

    fn comparison(&self, condition: Node) -> TokenStream {
        let method = match condition.op() {
            Op::Arithmetic(Less) => quote!(less),
            Op::Arithmetic(LessEqual) => quote!(less_equal),
            Op::Arithmetic(Equal) => quote!(equal),
            _ => TokenStream::new(),
        };
        if method.is_empty() || !self.uses.contains_key(&condition) {
            let (condition, zero) = (local(condition), self.number(0.0));
            return quote!(!#condition.equal(#zero));
        }
        let arguments = condition.operands();
        let (a, b) = (local(arguments[0]), local(arguments[1]));
        quote!(#a.#method(#b))
    }

    /// The factors of a product that has no other use, and so can fuse with a sum.
    fn factors(&self, node: Node) -> Option<[Ident; 2]> {
        let factors = node.as_arithmetic(Multiply).filter(|_| self.uses.get(&node) == Some(&1));
        factors.map(|factors| factors.map(|factor| local(factor.plain())))
    }

    fn arithmetic(&self, operation: Arithmetic, node: Node) -> TokenStream {
        let (lane, arguments) = (&self.lane, node.operands());
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let (a, b, zero) = (local(first), local(last), self.number(0.0));
        match (operation, self.factors(first), self.factors(last)) {
            (Add, _, Some([x, y])) => quote!(#x.mul_add(#y, #a)),
            (Add, Some([x, y]), _) => quote!(#x.mul_add(#y, #b)),
            (Add, ..) => quote!(#a + #b),
            (Subtract, _, Some([x, y])) => quote!((-#x).mul_add(#y, #a)),
            (Subtract, Some([x, y]), _) => quote!(#x.mul_add(#y, -#b)),
            (Subtract, ..) => quote!(#a - #b),
            (Multiply, ..) => quote!(#a * #b),
            (MultiplyOrZero, ..) => {
                quote!(#lane::select(#a.equal(#zero) | #b.equal(#zero), #zero, #a * #b))
            }
            (Divide, ..) => quote!(#a / #b),
            (Negate, ..) => quote!(-#a),
            (Sqrt, ..) => quote!(#a.sqrt()),
            (Abs, ..) => quote!(#a.abs()),
            (Floor, ..) => quote!(#a.floor()),
            (Less | LessEqual | Equal, ..) => {
                let (mask, one) = (self.mask(node), self.number(1.0));
                quote!(#lane::select(#mask, #one, #zero))
            }
            (Select, ..) => {
                let (mask, yes) = (self.mask(first), local(arguments[1]));
                quote!(#lane::select(#mask, #yes, #b))
            }
        }
    }
}
