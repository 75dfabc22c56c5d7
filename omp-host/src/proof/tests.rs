//! Compares proofs with running every iteration, on random programs of 8-bit numbers, which often wrap.

use omp_device::abi::{LoopTest, Node, NodeId, Op, ROOT};

use super::evaluate;

const BITS: u32 = 8;

/// The most rounds that a test runs a loop for. One that goes on has visited every counter by then.
const MOST_ROUNDS: i128 = 260;

/// A program that grows at its end, where `numbers` are in scope and `context` holds.
struct Program {
    random: fastrand::Rng,
    nodes: Vec<Node>,
    numbers: Vec<NodeId>,
    context: NodeId,
}

impl Program {
    fn add(&mut self, op: Op, bits: u32, operands: &[u32]) -> NodeId {
        let operands = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(0));
        self.nodes.push(Node { op, bits, context: self.context, operands });
        self.nodes.len() as NodeId - 1
    }

    fn constant(&mut self, value: i32) -> NodeId {
        self.add(Op::Constant, BITS, &[value as u32])
    }

    fn pick(&mut self) -> NodeId {
        let [small, any] = [self.random.i32(-2..9), self.random.i32(..)];
        match self.random.u8(..8) {
            0 | 1 => self.constant(small),
            2 => self.constant(any),
            _ => self.random.choice(self.numbers.clone()).unwrap(),
        }
    }

    fn truth(&mut self) -> NodeId {
        let operands @ [a, b, signed] = [self.pick(), self.pick(), self.random.u32(..2)];
        let (op, operands) = match self.random.u8(..8) {
            0 => (Op::Both, [self.truth(), self.truth(), 0]),
            1 | 2 => (Op::Not, [self.truth(), 0, 0]),
            3 => (Op::Equal, operands),
            4 => {
                let op = self.random.choice([Op::Add, Op::Sub, Op::Mul]).unwrap();
                (Op::Overflows, [self.add(op, BITS, &[a, b]), 0, signed])
            }
            _ => (Op::Less, operands),
        };
        self.add(op, BITS, &operands)
    }

    fn grow(&mut self) {
        use Op::*;
        let operands @ [a, b, signed] = [self.pick(), self.pick(), self.random.u32(..2)];
        let ops = [Add, Add, Sub, Sub, Mul, Div, Rem, Shl, Shr, Min, Max, BitAnd, BitOr, BitXor];
        let number = match self.random.u8(..12) {
            0..3 => {
                let truth = self.truth();
                self.context = self.add(Given, 0, &[truth]);
                return;
            }
            3 => {
                let truth = self.truth();
                let sides = [truth, self.add(Not, 0, &[truth])].map(|it| self.add(Given, 0, &[it]));
                self.add(Either, BITS, &[a, sides[0], b, sides[1]])
            }
            4 => {
                let narrow = self.add(Truncate, 4, &[a]);
                self.add(Extend, BITS, &[narrow, 0, signed])
            }
            _ => {
                let op = self.random.choice(ops).unwrap();
                self.add(op, BITS, &operands)
            }
        };
        self.numbers.push(number);
    }

    fn add_loop(&mut self) {
        let [start, step, bound, test] =
            [self.pick(), self.pick(), self.pick(), self.random.u32(..10)];
        let rounds = self.add(Op::Rounds, BITS, &[start, step, bound, test.min(LoopTest::DIFFERS)]);
        let way = self.add(Op::Mul, BITS, &[step, rounds]);
        let stepped = self.add(Op::Add, BITS, &[start, way]);
        let counter = self.add(Op::Counter, BITS, &[rounds, stepped]);
        self.numbers.extend([rounds, counter, counter]);
    }

    fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        let mut program = Self { random, nodes: Vec::new(), numbers: Vec::new(), context: ROOT };
        program.add(Op::Unknown, 0, &[]);
        for _ in 0..2 {
            let (start, count) = (program.random.i32(-3..4), program.random.i32(1..9));
            let ends = [start, start + count].map(|end| program.constant(end));
            let counter = program.add(Op::Within, BITS, &ends);
            program.numbers.push(counter);
        }
        for step in 0..8 {
            if step == 2 && seed.is_multiple_of(3) { program.add_loop() } else { program.grow() }
        }
        for bit in 0..12 {
            let truth = program.truth();
            program.add(Op::Holds, 0, &[truth, bit]);
        }
        program
    }
}

/// The bits of the requirements that fail in some iteration that has these `values` so far.
fn failures(nodes: &[Node], values: &mut Vec<i128>) -> u64 {
    let Some(&Node { op, context, operands: [a, b, c, d], .. }) = nodes.get(values.len()) else {
        return 0;
    };
    let read = |node: NodeId, value: i128, is_signed: bool| {
        let unused = 128 - nodes[node as usize].bits.max(1);
        if is_signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    };
    let get = |node: NodeId, is_signed| read(node, values[node as usize], is_signed);
    let [x, y] = [a, b].map(|node| move || get(node, c == 1));
    let is_true = |node: NodeId| node == ROOT || values[node as usize] != 0;
    let mut failed = 0;
    let choices = match op {
        _ if !is_true(context) => vec![0],
        Op::Within => Vec::from_iter(get(a, true)..get(b, true)),
        Op::Rounds => {
            let is_signed = d & LoopTest::SIGNED != 0;
            let sign = if d & LoopTest::FALLING != 0 { -1 } else { 1 };
            let goes_on = |round: &i128| {
                let counter = read(a, get(a, true) + round * get(b, true), is_signed);
                match sign * (get(c, is_signed) - counter) {
                    0 => d & LoopTest::INCLUSIVE != 0,
                    ahead => ahead > 0 || d & LoopTest::DIFFERS != 0,
                }
            };
            Vec::from_iter(0..=(0..MOST_ROUNDS).take_while(goes_on).count() as i128)
        }
        // A kernel's checks keep it from these.
        Op::Div | Op::Rem if y() == 0 || x() == -128 && y() == -1 => vec![],
        Op::Shl | Op::Shr if get(b, false) >= BITS.into() => vec![],
        _ => vec![match op {
            Op::Constant => a.into(),
            Op::Add => x() + y(),
            Op::Sub => x() - y(),
            Op::Mul => x() * y(),
            Op::Div => x() / y(),
            Op::Rem => x() % y(),
            Op::Shl => x() << y(),
            Op::Shr => x() >> y(),
            Op::Min => x().min(y()),
            Op::Max => x().max(y()),
            Op::Extend | Op::Truncate => x(),
            Op::BitAnd => x() & y(),
            Op::BitOr => x() | y(),
            Op::BitXor => x() ^ y(),
            Op::Either => get(if is_true(b) { a } else { c }, true),
            Op::Counter => y(),
            Op::Equal => (x() == y()).into(),
            Op::Less => (x() < y()).into(),
            Op::Overflows => {
                let Node { op, operands, .. } = nodes[a as usize];
                let [first, second] = [0, 1].map(|at| get(operands[at], c == 1));
                let results = [(Op::Add, first + second), (Op::Sub, first - second)];
                (results.iter().find(|it| it.0 == op).map_or(first * second, |it| it.1) != x())
                    .into()
            }
            Op::Not => (!is_true(a)).into(),
            Op::Both => (is_true(a) && is_true(b)).into(),
            Op::Given => is_true(a).into(),
            Op::Holds => {
                failed = u64::from(!is_true(a)) << b;
                0
            }
            _ => 0,
        }],
    };
    for value in choices {
        values.push(value);
        failed |= failures(nodes, values);
        values.pop();
    }
    failed
}

#[test]
fn what_is_proved_holds_in_every_iteration() {
    let programs = std::env::var("PROGRAMS").map_or(400, |count| count.parse().unwrap());
    let (mut proved, mut true_ones) = ([0; 2], 0);
    for seed in 0..programs {
        let nodes = Program::new(seed).nodes;
        let failed = failures(&nodes, &mut Vec::new());
        true_ones += 12 - failed.count_ones();
        for is_thorough in [false, true] {
            let checks = evaluate(&nodes, &[0], is_thorough).checks;
            assert_eq!(checks & failed, 0, "seed {seed}, thorough: {is_thorough}");
            proved[usize::from(is_thorough)] += checks.count_ones();
        }
    }
    assert!(proved[0] > true_ones / 2 && proved[1] > proved[0], "{proved:?} of {true_ones}");
}
