#pragma once

#include "compiler/nir/nir.h"

// Edits of the control flow tree. When a block is split or merged, phis that name it as their
// predecessor follow the edge. Phis for an edge that an edit creates are the caller's to extend.
//
// Splitting keeps the old block as the first part and merging keeps the first block, so each costs
// as much as the second part is long: to edit one long block many times, go backwards.
namespace caprock::nir {

// Puts a new if or loop at the cursor. Returns the block after it.
Block* insert_node(Cursor at, CfNode* node);

// Puts a detached list at the cursor, merging the blocks at both seams. Returns the place after it.
// If the list ends in a jump, the rest of the cursor's block is deleted.
Cursor insert_list(Cursor at, CfList list);

// Detaches what lies between two places of one list, and joins what remains. The result must be
// inserted or deleted; until then jumps inside it still lead where they did.
CfList extract_list(Cursor begin, Cursor end);
// Detaches a whole branch or loop body, except its leading phis, and leaves one block in its place.
CfList extract_list(CfList& list);

// Drops a detached list's sources, and the phi sources of edges that jump out of it. Uses of its
// values that remain become undefined values.
void delete_list(CfList list);

// Deletes an if or loop and joins the blocks around it. The block after it must have no phis.
void remove_node(CfNode& node);

// Deletes all that follows the cursor in its list, as when a jump makes it unreachable. A phi that
// the end of the list led to loses that source.
void delete_rest_of_list(Cursor from);

// Exchanges then and else; the condition is the caller's to invert.
void swap_branches(If& branch);

void remove_phi_sources(Block& block, const Block* pred);
void rename_phi_sources(Block& block, const Block* pred, Block* new_pred);

// The list that holds a node.
CfList& list_of(const CfNode& node);

}  // namespace caprock::nir
