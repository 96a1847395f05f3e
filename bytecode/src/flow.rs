//! Control flow and liveness: the analyses that the compiler, the verifier and both back ends share.
//!
//! All of them take time in proportion to what they produce, so a huge function with short-lived registers is cheap.
//! They expect every register and block that the function names to exist.

use smallvec::SmallVec;

use crate::{Block, BlockId, Exit, Function, Id, Instr, Reg, Table, limits};

/// For each block, the blocks that lead to it, once for each way.
pub fn predecessors(function: &Function) -> Table<BlockId, SmallVec<[BlockId; 4]>> {
    let mut sources: Table<_, SmallVec<_>> = function.blocks.ids().map(|_| SmallVec::new()).collect();
    for (id, block) in function.blocks.iter() {
        block.exit.targets().for_each(|target| sources[target].push(id));
    }
    sources
}

/// The blocks that can be reached, each before those that it leads to (loops aside), a branch's `then` first.
pub fn reverse_postorder(function: &Function) -> Vec<BlockId> {
    reverse_postorder_by(function.blocks.len(), |block| &function.blocks[block].exit)
}

/// As [`reverse_postorder`], for `count` blocks that are kept in another form.
pub fn reverse_postorder_by<'a>(count: usize, exit_of: impl Fn(BlockId) -> &'a Exit) -> Vec<BlockId> {
    let mut seen = SmallVec::<[bool; 64]>::from_elem(false, count);
    let mut order = Vec::with_capacity(count);
    // A block is met on the way down, and again when all that it leads to is done.
    let mut pending = Vec::with_capacity(2 * count);
    pending.push((BlockId::ENTRY, false));
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block.index()], true) {
            pending.push((block, true));
            exit_of(block).targets().for_each(|target| pending.push((target, false)));
        }
    }
    order.reverse();
    order
}

/// Which registers hold a value that may still be read, at the start of each block.
pub struct Liveness {
    live_in: Table<BlockId, SmallVec<[Reg; 8]>>,
}

impl Liveness {
    /// Analyses `function`. Gives `None` past [`limits::LIVE_REGISTERS`], which a verified function never is.
    pub fn of(function: &Function) -> Option<Self> {
        let [mut read_first, mut written] = [(); 2].map(|()| Vec::with_capacity(function.registers.len()));
        let mut last_touched = vec![None; function.registers.len()];
        for (id, block) in function.blocks.iter() {
            let mut is_first_touch = |reg: Reg| last_touched[reg.index()].replace(id) != Some(id);
            for step in &block.steps {
                step.instr.for_each_read(|reg| read_first.extend(is_first_touch(reg).then_some((reg, id))));
                step.instr.for_each_write(|reg| written.extend(is_first_touch(reg).then_some((reg, id))));
            }
            read_first.extend(block.exit.reads().iter().filter(|&&reg| is_first_touch(reg)).map(|&reg| (reg, id)));
        }
        // Most registers never leave their block, and those need no sorting.
        let mut is_read_first = vec![false; function.registers.len()];
        read_first.iter().for_each(|(reg, _): &(Reg, BlockId)| is_read_first[reg.index()] = true);
        written.retain(|(reg, _)| is_read_first[reg.index()]);
        read_first.sort_unstable();
        written.sort_unstable();

        // One register at a time, walk back from its reads to its writes. `settled` names the last register for which
        // a block needs no visit: the block overwrites it, or already has it live.
        let predecessors = predecessors(function);
        let mut live_in: Table<BlockId, SmallVec<_>> = function.blocks.ids().map(|_| SmallVec::new()).collect();
        let mut settled = vec![None; function.blocks.len()];
        let mut written = written.into_iter().peekable();
        let mut pending = Vec::new();
        let mut budget = limits::LIVE_REGISTERS;
        for reads in read_first.chunk_by(|a, b| a.0 == b.0) {
            let reg = reads[0].0;
            while let Some((overwritten, block)) = written.next_if(|write| write.0 <= reg) {
                settled[block.index()] = Some(overwritten);
            }
            pending.extend(reads.iter().map(|read| read.1));
            while let Some(block) = pending.pop() {
                if settled[block.index()].replace(reg) != Some(reg) {
                    budget = budget.checked_sub(predecessors[block].len().max(1))?;
                    live_in[block].push(reg);
                    pending.extend_from_slice(&predecessors[block]);
                }
            }
        }
        Some(Self { live_in })
    }

    /// The registers that are live when `block` starts, in ascending order.
    pub fn live_in(&self, block: BlockId) -> &[Reg] {
        &self.live_in[block]
    }

    /// Makes `live` the registers that are live after the last step of `block`, those that its exit reads included.
    pub fn start_at_exit(&self, block: &Block, live: &mut RegSet) {
        live.clear();
        for &reg in block.exit.targets().flat_map(|target| self.live_in(target)).chain(block.exit.reads()) {
            live.insert(reg);
        }
    }
}

/// A set of one function's registers that is cleared, changed and asked in constant time.
pub struct RegSet {
    members: Vec<Reg>,
    /// For a member, where it is in `members`. For any other register, anything.
    positions: Vec<u32>,
}

impl RegSet {
    /// An empty set for the registers that `function` has now.
    pub fn new(function: &Function) -> Self {
        Self { members: Vec::new(), positions: vec![0; function.registers.len()] }
    }

    /// Whether `reg` is a member.
    pub fn contains(&self, reg: Reg) -> bool {
        self.members.get(self.positions[reg.index()] as usize) == Some(&reg)
    }

    /// Adds `reg`.
    pub fn insert(&mut self, reg: Reg) {
        if !self.contains(reg) {
            self.positions[reg.index()] = self.members.len() as u32;
            self.members.push(reg);
        }
    }

    /// Removes `reg`.
    pub fn remove(&mut self, reg: Reg) {
        if self.contains(reg) {
            let position = self.positions[reg.index()];
            self.members.swap_remove(position as usize);
            if let Some(moved) = self.members.get(position as usize) {
                self.positions[moved.index()] = position;
            }
        }
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        self.members.clear();
    }

    /// The members, in an order that depends only on the operations so far.
    pub fn members(&self) -> &[Reg] {
        &self.members
    }

    /// Turns the registers that are live after `instr` into those that are live before it.
    pub fn step_back(&mut self, instr: &Instr) {
        instr.for_each_write(|reg| self.remove(reg));
        instr.for_each_read(|reg| self.insert(reg));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Scalar, Step};

    /// `r1 = r0; while r0 { r2 = r1; r1 = r2 }; return r3`
    fn looping() -> Function {
        let copy = |dst, src| Step { instr: Instr::Move { dst: Reg(dst), src: Reg(src) }, site: None };
        let branch = Exit::Branch { condition: Reg(0), then: BlockId(3), otherwise: BlockId(2) };
        let blocks = vec![
            Block { steps: vec![copy(1, 0)], exit: Exit::Jump(BlockId(1)) },
            Block { steps: vec![], exit: branch },
            Block { steps: vec![], exit: Exit::Return([Reg(3)].into_iter().collect()) },
            Block { steps: vec![copy(2, 1), copy(1, 2)], exit: Exit::Jump(BlockId(1)) },
        ];
        Function { registers: vec![Scalar::Bool; 4].into(), blocks: blocks.into(), ..Function::default() }
    }

    #[test]
    fn a_register_is_live_from_its_write_around_a_loop() {
        let liveness = Liveness::of(&looping()).unwrap();
        assert_eq!(liveness.live_in(BlockId(0)), [Reg(0), Reg(3)]);
        assert_eq!(liveness.live_in(BlockId(2)), [Reg(3)]);
        assert_eq!(liveness.live_in(BlockId(3)), [Reg(0), Reg(1), Reg(3)]);
    }

    #[test]
    fn the_then_side_of_a_branch_comes_first() {
        assert_eq!(reverse_postorder(&looping()), [0, 1, 3, 2].map(BlockId));
    }
}
