//! Statements, and recovery after one that is wrong.

use proc_macro2::{Delimiter, Span, TokenStream};
use syn::{Error, Result};

use super::tokens::Tokens;
use super::{Definition, Expression, Form, Name, Operator, Place, Statement, StatementKind, Total};

/// The body of a model, or an error for each statement that cannot be read.
pub fn parse(body: TokenStream) -> std::result::Result<Vec<Statement>, Vec<Error>> {
    let mut errors = Vec::new();
    let statements = Tokens::new(body, Place::of(Span::call_site())).statements(&mut errors);
    if errors.is_empty() { Ok(statements) } else { Err(errors) }
}

/// What to write for a statement that begins with this word in another language.
fn foreign_statement(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" | "while" => {
            "a model has no loops; a statement on columns covers every row, as in `y ~ Normal(a \
             + b * x, sigma);`"
        }
        "params" | "parameter" | "parameters" | "real" | "int" | "vector" => {
            "this is not a statement; declare parameters as in `param mu, sigma > 0;`"
        }
        "model" | "transformed" | "generated" => {
            "a model has no such block; write its statements directly, with `let` and `report` \
             for derived values"
        }
        "fn" | "def" => "a function is a closure here; write `let f = |x| ..;`",
        "const" | "var" => "this is not a statement; write `let name = ..;`",
        "else" => "this `else` follows no `if`; remove any `;` after the closing brace before it",
        _ => return None,
    })
}

impl Tokens {
    fn statements(mut self, errors: &mut Vec<Error>) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            self.skip_comments();
            if self.is_empty() {
                return statements;
            } else if self.eat(";") {
                continue;
            }
            let place = self.place();
            // A `macro_rules!` passes a `stmt` as an invisible group.
            let is_fragment = self.group_at(0, Delimiter::None).is_some()
                && matches!(self.symbol_at(1).as_str(), "" | ";" | "#");
            let parsed = match is_fragment {
                true => self.body(Delimiter::None, errors),
                false => self.statement(errors).map(|kind| vec![Statement { kind, place }]),
            };
            match parsed {
                Ok(parsed) => statements.extend(parsed),
                Err(error) => {
                    errors.push(error);
                    self.recover();
                }
            }
        }
    }

    /// Passes over the rest of a statement.
    fn recover(&mut self) {
        while !self.is_empty() && !self.eat(";") {
            self.skip(1);
        }
    }

    fn body(&mut self, delimiter: Delimiter, errors: &mut Vec<Error>) -> Result<Vec<Statement>> {
        match self.group(delimiter)? {
            Some(inner) => Ok(inner.statements(errors)),
            None => self.fail("expected braces; write `ode { .. }`"),
        }
    }

    fn statement(&mut self, errors: &mut Vec<Error>) -> Result<StatementKind> {
        let word = self.word();
        let has_block = self.group_at(1, Delimiter::Brace).is_some();
        let kind = if word == "if" {
            let (arms, otherwise) =
                self.branches(|tokens| tokens.body(Delimiter::Brace, errors))?;
            return Ok(StatementKind::If(arms, otherwise.unwrap_or_default()));
        } else if self.symbol_at(1) == "~" {
            self.relation()?
        } else if self.eat("ode") {
            return self.body(Delimiter::Brace, errors).map(StatementKind::Ode);
        } else if has_block && (word == "data" || word == "param") {
            return self.fail(format!("`{word}` takes no braces; write `{word} a, b;`"));
        } else if self.eat("data") {
            StatementKind::Data(self.data()?)
        } else if self.eat("param") {
            StatementKind::Parameters(self.separated(Self::parameter)?)
        } else if self.eat("let") {
            StatementKind::Let(self.definition()?)
        } else if self.eat("report") {
            StatementKind::Reports(self.separated(Self::report)?)
        } else if self.eat("loglik") {
            self.increment(Total::Likelihood, &word)?
        } else if self.eat("logprior") {
            self.increment(Total::Prior, &word)?
        } else if let Some(cure) = foreign_statement(&word)
            && (has_block || !self.word_at(1).is_empty() || word == "for")
        {
            return self.fail(cure);
        } else if !word.is_empty() && self.symbol_at(1) == "<" && self.symbol_at(2) == "-" {
            self.skip(2);
            let arrow = self.previous().to(self.place());
            return Err(arrow.error(format!("`<-` does not assign; write `let {word} = ..;`")));
        } else {
            self.relation()?
        };
        if self.is_empty() || self.eat(";") {
            Ok(kind)
        } else if self.word() == "T" && self.group_at(1, Delimiter::Bracket).is_some() {
            self.fail("truncation is a method; write `.truncated(lo..hi)`")
        } else {
            Err(self.previous().error(
                "the statement should end after this; add `;`, or the operator or comma that is \
                 missing",
            ))
        }
    }

    /// `name = value`, or `name` for a value that has one already.
    fn report(&mut self) -> Result<Definition> {
        self.skip_comments();
        let name = self.name()?;
        if self.is_empty() || matches!(self.symbol().as_str(), ";" | ",") {
            let value = Expression { place: name.place, form: Form::Name(name.clone()) };
            return Ok(Definition { name, value });
        }
        self.expect("=", "report name = ..;")?;
        Ok(Definition { name, value: self.expression()? })
    }

    fn increment(&mut self, total: Total, word: &str) -> Result<StatementKind> {
        let value = if self.eat("-=") {
            let value = Box::new(self.expression()?);
            let place = value.place;
            let enclosed = Box::new(Expression { form: Form::Parentheses(value), place });
            Expression { form: Form::Negate(enclosed), place }
        } else {
            self.expect("+=", &format!("{word} += ..;"))?;
            self.expression()?
        };
        Ok(StatementKind::Increment { total, value, weight: self.weight()? })
    }

    fn weight(&mut self) -> Result<Option<Expression>> {
        if !self.eat("weight") {
            return Ok(None);
        } else if self.symbol() == "=" {
            return self.fail("`weight` takes no `=`; write `weight n`");
        }
        self.expression().map(Some)
    }

    /// A statement that begins with an expression: `~`, or an equation of an `ode` block.
    fn relation(&mut self) -> Result<StatementKind> {
        let subject = self.expression()?;
        let place = self.place();
        if self.eat("~") {
            let distribution = self.expression()?;
            return Ok(StatementKind::Sampling { subject, distribution, weight: self.weight()? });
        } else if self.symbol() == "+=" {
            return Err(subject.place.error(format!(
                "`{subject}` cannot be added to; write `loglik += ..;` or `logprior += ..;`"
            )));
        } else if !self.eat("=") {
            return Err(subject.place.error(
                "this is not a statement; write `y ~ distribution;`, or begin with `data`, \
                 `param`, `let` or `report`",
            ));
        }
        let value = self.expression()?;
        if let Some(state) = differentiated(&subject) {
            return Ok(StatementKind::Rate { state, value });
        }
        let is_distribution =
            value.function().is_some_and(|name| name.starts_with(char::is_uppercase));
        match subject.form {
            _ if is_distribution => {
                Err(place.error(format!("`=` does not observe; write `{subject} ~ {value};`")))
            }
            Form::Name(name) => {
                Err(place.error(format!("`=` does not assign; write `let {name} = ..;`")))
            }
            Form::Call { function, mut arguments, is_method: false } if arguments.len() == 1 => {
                Ok(StatementKind::Initial { state: function, time: arguments.remove(0), value })
            }
            _ => Err(subject.place.error(
                "this cannot be assigned to; write `let name = ..;`, or in an `ode` block `ds/dt \
                 = ..;`",
            )),
        }
    }
}

/// The state `s`, if this is `ds/dt`.
fn differentiated(subject: &Expression) -> Option<Name> {
    let Form::Chain(first, rest) = &subject.form else { return None };
    let (Form::Name(above), [(Operator::Divide, below)]) = (&first.form, &rest[..]) else {
        return None;
    };
    let state = above.text.strip_prefix('d').filter(|state| !state.is_empty())?;
    matches!(&below.form, Form::Name(time) if time.text == "dt")
        .then(|| Name { text: state.to_owned(), place: above.place })
}
