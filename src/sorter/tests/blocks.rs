//! The blocks of a kernel: how to see which of them ran, and which of them can.

use std::collections::{BTreeSet, HashMap};

use wgpu::naga::{self, BinaryOperator as Op, Expression, Handle, Literal, Statement};

use crate::plan::{Buffer, Dialect, Kernel, Module, Param};

/// No kernel has more blocks.
pub const MOST_BLOCKS: usize = 256;

/// The kernel, with a call at the start of each block that sets the block's word in `reached`, and
/// each block's name. What follows an early exit is a block too, and the copies of an unrolled loop
/// are one.
pub fn marked(kernel: &Kernel, dialect: Dialect) -> (Module, Vec<String>) {
    let mut module = kernel.module(Dialect { unrolled: false, ..dialect }).unwrap();
    let (mut source, mut names) = (String::new(), Vec::new());
    let (mut function, mut headers, mut exits) = (None, Vec::new(), false);
    for line in module.source.lines() {
        source += &line.replace("struct Params {", "struct Params { reached_at: u32,");
        function = line.strip_prefix("fn ").and_then(|it| it.split('(').next()).or(function);
        let Some(name) = function else {
            source += "\n";
            continue;
        };
        let closed = if line.starts_with('}') { headers.pop() } else { None };
        let block = match closed {
            _ if line.ends_with(" {") => Some(match (*headers.push_mut(line), closed) {
                ("} else {", Some(header)) => format!("else of {header}"),
                _ => line.trim_start_matches("} ").into(),
            }),
            Some(header) if exits && !headers.is_empty() => Some(format!("after {header}")),
            _ => None,
        };
        if let Some(block) = block {
            source += &format!(" reach({}u);", names.len());
            names.push(format!("{name}: {}", block.trim_end_matches(" {")));
        }
        source += "\n";
        exits = ["return", "continue;", "break;"].iter().any(|exit| line.starts_with(exit));
        function = function.filter(|_| !(headers.is_empty() && line.ends_with('}')));
    }
    assert!(names.len() <= MOST_BLOCKS);
    module.params.insert(0, Param { name: "reached_at", is_optional: false });
    module.buffers.push(Buffer { name: "reached", writable: true });
    module.source = format!(
        "{source}@group(0) @binding({}) var<storage, read_write> reached: array<u32>;
        fn reach(block: u32) {{ reached[params.reached_at + block] = 1u; }}",
        module.buffers.len()
    );
    (module, names)
}

/// The least and the greatest that a value can be. False is 0, and true is 1.
pub type Bounds = [u32; 2];
const ANY: Bounds = [0, u32::MAX];

pub fn joined(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// The outermost blocks of a marked kernel that never `ran`, though neither its constants nor the
/// bounds of its `params` rule them out.
pub fn missed(source: &str, params: &[Bounds], ran: &[bool]) -> BTreeSet<usize> {
    let module = &naga::front::wgsl::parse_str(source).unwrap();
    let mut walk = Walk { module, params, ran, found: BTreeSet::new() };
    walk.call(&module.entry_points[0].function, Vec::new());
    walk.found
}

struct Walk<'a> {
    module: &'a naga::Module,
    params: &'a [Bounds],
    ran: &'a [bool],
    found: BTreeSet<usize>,
}

struct Frame<'a> {
    function: &'a naga::Function,
    arguments: Vec<Bounds>,
    /// The results of calls, and the nameless variables that naga makes of `&&` and `||`.
    known: HashMap<Handle<Expression>, Bounds>,
    result: Option<Bounds>,
}

impl Walk<'_> {
    fn call(&mut self, function: &naga::Function, arguments: Vec<Bounds>) -> Bounds {
        let mut frame = Frame { function, arguments, known: HashMap::new(), result: None };
        self.block(&function.body, &mut frame);
        frame.result.unwrap_or(ANY)
    }

    /// Returns whether it can run to its end.
    fn block(&mut self, block: &naga::Block, frame: &mut Frame) -> bool {
        block.iter().all(|statement| self.statement(statement, frame))
    }

    fn statement(&mut self, statement: &Statement, frame: &mut Frame) -> bool {
        match *statement {
            Statement::Block(ref block) => return self.block(block, frame),
            Statement::If { condition, ref accept, ref reject } => {
                let [least, most] = self.value(condition, frame);
                return (most > 0 && self.block(accept, frame))
                    | (least == 0 && self.block(reject, frame));
            }
            Statement::Switch { ref cases, .. } => {
                cases.iter().for_each(|case| _ = self.block(&case.body, frame));
            }
            Statement::Loop { ref body, ref continuing, .. } => {
                self.block(body, frame);
                self.block(continuing, frame);
            }
            Statement::Break | Statement::Continue => return false,
            Statement::Return { value } => {
                let value = value.map_or(ANY, |value| self.value(value, frame));
                frame.result = Some(joined(value, frame.result.unwrap_or(value)));
                return false;
            }
            Statement::Store { pointer, value } => {
                if let Expression::LocalVariable(variable) = frame.function.expressions[pointer]
                    && frame.function.local_variables[variable].name.is_none()
                {
                    let value = self.value(value, frame);
                    let mut uses = frame.function.expressions.iter();
                    while let Some((at, _)) =
                        uses.find(|it| *it.1 == Expression::LocalVariable(variable))
                    {
                        let known = frame.known.entry(at).or_insert(value);
                        *known = joined(*known, value);
                    }
                }
            }
            Statement::Call { function, ref arguments, result } => {
                let function = &self.module.functions[function];
                let arguments: Vec<_> = arguments.iter().map(|it| self.value(*it, frame)).collect();
                if function.name.as_deref() == Some("reach") {
                    let block = arguments[0][0] as usize;
                    self.found.extend((!self.ran[block]).then_some(block));
                    return self.ran[block];
                }
                let value = self.call(function, arguments);
                frame.known.extend(result.map(|result| (result, value)));
            }
            _ => {}
        }
        true
    }

    fn value(&self, at: Handle<Expression>, frame: &Frame) -> Bounds {
        let (expressions, value) = (&frame.function.expressions, |at| self.value(at, frame));
        let literal = |expression: &Expression| match *expression {
            Expression::Literal(Literal::U32(number)) => [number; 2],
            Expression::Literal(Literal::Bool(truth)) => [truth.into(); 2],
            _ => ANY,
        };
        match expressions[at] {
            _ if frame.known.contains_key(&at) => frame.known[&at],
            Expression::Constant(it) => {
                literal(&self.module.global_expressions[self.module.constants[it].init])
            }
            Expression::FunctionArgument(at) => *frame.arguments.get(at as usize).unwrap_or(&ANY),
            Expression::Load { pointer } => value(pointer),
            Expression::AccessIndex { base, index } => match expressions[base] {
                Expression::GlobalVariable(it)
                    if self.module.global_variables[it].space == naga::AddressSpace::Uniform =>
                {
                    self.params[index as usize]
                }
                _ => ANY,
            },
            Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr } => not(value(expr)),
            Expression::Binary { op, left, right } => binary(op, value(left), value(right)),
            Expression::Select { condition, accept, reject } => match value(condition) {
                [_, 0] => value(reject),
                [1, _] => value(accept),
                _ => joined(value(accept), value(reject)),
            },
            ref other => literal(other),
        }
    }
}

fn not([least, most]: Bounds) -> Bounds {
    [(most == 0).into(), (least == 0).into()]
}

fn binary(op: Op, a: Bounds, b: Bounds) -> Bounds {
    let exact = |result: Option<u32>| {
        result.filter(|_| a[0] == a[1] && b[0] == b[1]).map_or(ANY, |it| [it; 2])
    };
    match op {
        Op::Less => [(a[1] < b[0]).into(), (a[0] < b[1]).into()],
        Op::Greater => binary(Op::Less, b, a),
        Op::LessEqual => not(binary(Op::Less, b, a)),
        Op::GreaterEqual => not(binary(Op::Less, a, b)),
        Op::Equal => [(a[0] == b[1] && a[1] == b[0]).into(), (a[0] <= b[1] && b[0] <= a[1]).into()],
        Op::NotEqual => not(binary(Op::Equal, a, b)),
        Op::And | Op::LogicalAnd | Op::Multiply if a[1] == 0 || b[1] == 0 => [0, 0],
        Op::And | Op::LogicalAnd => exact(Some(a[0] & b[0])),
        Op::InclusiveOr | Op::LogicalOr => exact(Some(a[0] | b[0])),
        Op::Subtract => exact(a[0].checked_sub(b[0])),
        Op::Multiply => exact(a[0].checked_mul(b[0])),
        _ => ANY,
    }
}
