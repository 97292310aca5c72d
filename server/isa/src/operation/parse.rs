//! Reads `f16 x2: D[i] = S0[i] + S1[i]; SCC = D != 0`.

use super::operator::Notation;
use super::{Assignment, Expression, Operand, Operation, Operator, Type};

struct Parser<'a> {
    rest: &'a str,
    usual_type: Type,
}

impl Operation {
    pub(crate) fn parse(text: &str) -> Option<Operation> {
        let (head, steps) = text.split_once(':')?;
        let (usual_type, elements) = match head.split_once(" x") {
            Some((name, count)) => (name.parse().ok()?, Some(count.parse().ok()?)),
            None => (head.parse().ok()?, None),
        };
        let step = |rest| {
            let mut parser = Parser { rest, usual_type };
            let target = parser.unary()?;
            parser.eat("=")?;
            let value = parser.expression()?;
            let is_whole = parser.rest.trim().is_empty();
            is_whole.then_some(Assignment { target, value })
        };
        Some(Operation {
            usual_type,
            elements,
            steps: steps.split(';').map(step).collect::<Option<_>>()?,
        })
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(sign)?;
        Some(())
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|it: char| !it.is_ascii_alphanumeric() && !"_.-".contains(it));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word
    }

    fn expression(&mut self) -> Option<Expression> {
        let first = self.binary(0)?;
        if self.eat("?").is_none() {
            return Some(first);
        }
        let chosen = self.expression()?;
        self.eat(":")?;
        let arguments = vec![first, chosen, self.expression()?];
        Some(Expression::Apply(Operator::Select, arguments))
    }

    /// An infix operator has a space after it, which tells `<` from `<<`.
    fn binary(&mut self, above: u8) -> Option<Expression> {
        let mut left = self.unary()?;
        loop {
            let next = self.rest.split_whitespace().next();
            let found = Operator::all().find_map(|operator| match operator.notation() {
                Notation::Infix(sign, level) if Some(sign) == next && level > above => {
                    Some((operator, sign, level))
                }
                _ => None,
            });
            let Some((operator, sign, level)) = found else {
                return Some(left);
            };
            self.eat(sign)?;
            left = Expression::Apply(operator, vec![left, self.binary(level)?]);
        }
    }

    fn unary(&mut self) -> Option<Expression> {
        for (sign, operator) in [("~", Operator::Not), ("!", Operator::LogicalNot)] {
            if self.eat(sign).is_some() {
                return Some(Expression::Apply(operator, vec![self.unary()?]));
            }
        }
        if self.eat("(").is_some() {
            let inner = self.expression()?;
            return self.eat(")").map(|()| inner);
        }
        let word = self.word();
        if word.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            let integer = word.parse().ok().map(Expression::Integer);
            return integer.or_else(|| word.parse().ok().map(Expression::Float));
        }
        if self.eat("(").is_some() {
            return self.call(word.parse().ok()?);
        }
        let operand = self.operand(word)?;
        if self.eat("[").is_none() {
            return Some(operand);
        }
        let element = Expression::Apply(Operator::Element, vec![operand, self.expression()?]);
        self.eat("]").map(|()| element)
    }

    fn operand(&self, word: &str) -> Option<Expression> {
        Some(match word.split_once('.') {
            Some((name, kind)) => Expression::Operand(name.parse().ok()?, kind.parse().ok()?),
            None => {
                let operand: Operand = word.parse().ok()?;
                Expression::Operand(operand, operand.implied_type(self.usual_type))
            }
        })
    }

    fn call(&mut self, function: Operator) -> Option<Expression> {
        let mut arguments = vec![self.expression()?];
        while self.eat(",").is_some() {
            arguments.push(self.expression()?);
        }
        self.eat(")")?;
        let fits = function.notation() == Notation::Call(arguments.len());
        fits.then_some(Expression::Apply(function, arguments))
    }
}
