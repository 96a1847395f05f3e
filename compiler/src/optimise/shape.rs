//! What follows from the edges of a graph alone: the sources of each block, dominators, and loops.
//!
//! Nearly every pass asks for it, and most change no edge, so a graph keeps its shape until it is sorted again.

use gambol_bytecode::{BlockId, Table};

use super::graph::{Node, filled};

/// The shape of blocks that are in reverse postorder. A loop goes by its header, and the entry stands for the function
/// as a whole.
#[derive(PartialEq)]
pub struct Shape {
    blocks: Table<BlockId, Position>,
    /// Those of each block, one after another.
    sources: Vec<BlockId>,
    is_reducible: bool,
}

/// Where one block lies.
#[derive(Clone, Copy, PartialEq)]
struct Position {
    first_source: u32,
    source_count: u32,
    parent: BlockId,
    /// Its place in a preorder walk of the tree of dominators.
    preorder: u32,
    /// The number of blocks that it dominates, itself included.
    dominated: u32,
    innermost: BlockId,
    outer: BlockId,
    depth: u32,
}

impl Position {
    const UNKNOWN: Self = Self {
        first_source: 0,
        source_count: 0,
        parent: BlockId::ENTRY,
        preorder: 0,
        dominated: 1,
        innermost: BlockId::ENTRY,
        outer: BlockId::ENTRY,
        depth: 0,
    };
}

impl Shape {
    /// Analyses `nodes`. Dominators are found by the iteration of Cooper, Harvey and Kennedy.
    pub fn of(nodes: &Table<BlockId, Node>) -> Self {
        let mut shape = Self { blocks: filled(nodes, Position::UNKNOWN), sources: Vec::new(), is_reducible: true };
        let has_cycle = shape.find_sources(nodes);
        shape.refine_parents(false);
        shape.number_tree();
        if has_cycle {
            // A jump back to a dominator shows no new way to anywhere, and nearly all are such.
            if !shape.only_leads_back_to_dominators() {
                shape.is_reducible = false;
                while shape.refine_parents(true) {}
                shape.number_tree();
            }
            shape.find_loops();
        }
        shape
    }

    /// The blocks that lead to `block`, in order and once each.
    pub fn sources(&self, block: BlockId) -> &[BlockId] {
        let Position { first_source, source_count, .. } = self.blocks[block];
        &self.sources[first_source as usize..][..source_count as usize]
    }

    /// The nearest dominator of a block. That of the entry is itself.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.blocks[block].parent
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let dominator = &self.blocks[dominator];
        self.blocks[block].preorder.wrapping_sub(dominator.preorder) < dominator.dominated
    }

    /// Every block, each followed directly by all that it dominates.
    pub fn tree_order(&self) -> Vec<BlockId> {
        let mut order = filled(&self.blocks, BlockId::ENTRY).into_values();
        self.blocks.iter().for_each(|(block, position)| order[position.preorder as usize] = block);
        order
    }

    /// Visits each block with each block of its dominance frontier: the joins that it leads to but does not strictly
    /// dominate. All pairs for one join come together, and the joins in order.
    pub fn for_each_frontier(&self, mut visit: impl FnMut(BlockId, BlockId)) {
        let mut joins = self.blocks.iter().filter(|(_, position)| position.source_count > 1).peekable();
        let Some(mut seen_for) = joins.peek().map(|_| filled(&self.blocks, BlockId::ENTRY)) else { return };
        for (join, position) in joins {
            for mut block in self.sources(join).iter().copied() {
                while block != position.parent && std::mem::replace(&mut seen_for[block], join) != join {
                    visit(block, join);
                    block = self.parent(block);
                }
            }
        }
    }

    /// Whether every cycle is a natural loop. A function that resumes a task can enter one in the middle.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
    }

    /// The innermost loop of a block. That of a header is its own.
    pub fn innermost(&self, block: BlockId) -> BlockId {
        self.blocks[block].innermost
    }

    /// The loop around the one that starts at `header`.
    pub fn outer(&self, header: BlockId) -> BlockId {
        self.blocks[header].outer
    }

    /// How many loops a block is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.blocks[block].depth
    }

    /// Whether a loop starts at `block`.
    pub fn is_header(&self, block: BlockId) -> bool {
        block != BlockId::ENTRY && self.innermost(block) == block
    }

    /// The one block from which the loop at `header` is entered, if there is only one.
    pub fn preheader(&self, header: BlockId) -> Option<BlockId> {
        let mut ways_in = self.sources(header).iter().copied().filter(|&source| !self.dominates(header, source));
        ways_in.next().filter(|_| ways_in.next().is_none())
    }

    /// The loops that hold `block`, from the inside out.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(self.innermost(block)), |&header| Some(self.outer(header)))
            .take_while(|&header| header != BlockId::ENTRY)
    }

    /// Whether `block` is in the loop that starts at `header`.
    pub fn loop_contains(&self, header: BlockId, block: BlockId) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// Also tells whether a jump leads back.
    fn find_sources(&mut self, nodes: &Table<BlockId, Node>) -> bool {
        for node in nodes.values() {
            node.exit.targets().for_each(|target| self.blocks[target].source_count += 1);
        }
        let mut edges = 0;
        for position in self.blocks.values_mut() {
            position.first_source = edges;
            edges += std::mem::take(&mut position.source_count);
        }
        self.sources.resize(edges as usize, BlockId::ENTRY);
        let mut has_cycle = false;
        for (id, node) in nodes.iter() {
            node.exit.targets().for_each(|target| {
                let position = &mut self.blocks[target];
                let next = (position.first_source + position.source_count) as usize;
                if position.source_count == 0 || self.sources[next - 1] != id {
                    self.sources[next] = id;
                    position.source_count += 1;
                }
                has_cycle |= target <= id;
            });
        }
        has_cycle
    }

    /// Makes the parent of each block the common dominator of its sources, and tells whether that changed one.
    fn refine_parents(&mut self, with_back_edges: bool) -> bool {
        let mut changed = false;
        for block in self.blocks.ids().skip(1) {
            // Last first, so that the exits of a long chain of tests climb the chain only once.
            let sources = self.sources(block).iter().copied().rev().filter(|&source| with_back_edges || source < block);
            let common = sources.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (self.parent(a.max(b)), a.min(b));
                }
                a
            });
            let common = common.unwrap_or(BlockId::ENTRY);
            changed |= std::mem::replace(&mut self.blocks[block].parent, common) != common;
        }
        changed
    }

    fn number_tree(&mut self) {
        let blocks = &mut self.blocks;
        blocks.values_mut().iter_mut().for_each(|position| position.dominated = 1);
        // First each block's place among what its parent dominates, and then that among all.
        for block in blocks.ids().skip(1).rev() {
            let Position { parent, dominated, .. } = blocks[block];
            blocks[block].preorder = blocks[parent].dominated;
            blocks[parent].dominated += dominated;
        }
        for block in blocks.ids().skip(1) {
            blocks[block].preorder += blocks[blocks[block].parent].preorder;
        }
    }

    /// The blocks that lead back to `block`.
    fn later_sources(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.sources(block).iter().copied().rev().take_while(move |&source| source >= block)
    }

    fn only_leads_back_to_dominators(&self) -> bool {
        self.blocks.ids().all(|block| self.later_sources(block).all(|source| self.dominates(block, source)))
    }

    /// Finds the natural loops, inner ones first, by walking back from the jumps to each header.
    fn find_loops(&mut self) {
        let mut pending = Vec::with_capacity(self.sources.len());
        for header in self.blocks.ids().rev() {
            pending.extend(self.later_sources(header).filter(|&source| self.dominates(header, source)));
            if !pending.is_empty() {
                self.blocks[header].innermost = header;
            }
            while let Some(block) = pending.pop() {
                match self.loops_around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        self.blocks[inner].outer = header;
                        pending.extend(self.sources(inner));
                    }
                    None => {
                        self.blocks[block].innermost = header;
                        pending.extend(self.sources(block));
                    }
                }
            }
        }
        for block in self.blocks.ids().skip(1) {
            let header = self.innermost(block);
            self.blocks[block].depth =
                if header == block { self.depth(self.outer(block)) + 1 } else { self.depth(header) };
        }
    }
}
