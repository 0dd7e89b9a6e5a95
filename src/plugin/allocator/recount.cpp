/* The allocator's features, counted again from the live ranges and before LLVM scales them. */
#include "allocator.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace mlgodb
{
namespace
{
/* The features that are sums over a column's ranges. */
enum Sum : uint8_t {
    Local,
    Mentions,
    Reads,
    Writes,
    ReadWrites,
    Sums,
};
constexpr const char *sumNames[Sums] = {"is_local", "nr_defs_and_uses", "weighed_reads_by_max",
                                        "weighed_writes_by_max", "weighed_read_writes_by_max"};

struct ColumnCounts {
    double once[Sums] = {};
    double byUnit[Sums] = {}; /* as LLVM adds them up */
    double span = 0;
    double weight = 0;
    double hottest = 0;
};

/* In how many of the candidate's register units the two ranges meet. */
unsigned countUnits(const Allocation &allocation, const LiveInterval &other, MCRegister candidate)
{
    if (!candidate)
        return 1;
    const TargetRegisterInfo &target = *allocation.function.getSubtarget().getRegisterInfo();
    unsigned count = 0;
    for (MCRegUnit unit : target.regunits(candidate))
        count += is_contained(target.regunits(allocation.map.getPhys(other.reg())), unit);
    return count;
}

ColumnCounts countColumn(const Allocation &allocation, const MachineBlockFrequencyInfo &frequencies,
                         const Column &column)
{
    ColumnCounts counts;
    SlotIndexes &indexes = *allocation.intervals.getSlotIndexes();
    SlotIndex start = indexes.getLastIndex();
    SlotIndex end = indexes.getZeroIndex();
    for (const LiveInterval *range : column.ranges) {
        double sums[Sums] = {};
        sums[Local] = is_contained(column.local, range);
        SmallPtrSet<const MachineInstr *, 16> seen;
        for (const MachineInstr &user :
             allocation.function.getRegInfo().reg_nodbg_instructions(range->reg())) {
            sums[Mentions]++;
            if (!seen.insert(&user).second || user.isIdentityCopy() || user.isImplicitDef())
                continue;
            auto [reads, writes] = user.readsWritesVirtualRegister(range->reg());
            double frequency = frequencies.getBlockFreqRelativeToEntryBlock(user.getParent());
            counts.hottest = std::max(counts.hottest, frequency);
            if (reads || writes)
                sums[!writes ? Reads : reads ? ReadWrites : Writes] += frequency;
        }
        unsigned units = countUnits(allocation, *range, column.candidate);
        for (int sum = 0; sum < Sums; sum++) {
            counts.once[sum] += sums[sum];
            counts.byUnit[sum] += sums[sum] * units;
        }
        counts.weight = std::max<double>(counts.weight, range->weight());
        start = std::min(start, range->beginIndex());
        end = std::max(end, range->endIndex());
    }
    if (end >= indexes.getLastIndex())
        end = indexes.getLastIndex().getPrevIndex();
    counts.span = column.ranges.empty() ? 0 : start.distance(end);
    return counts;
}
} // namespace

void recountColumns(const Allocation &allocation, const MachineBlockFrequencyInfo &frequencies,
                    ArrayRef<Column> columns)
{
    SmallVector<ColumnCounts, 8> all;
    Record record(PLUGIN_KIND_RECOUNT, PLUGIN_FIELD_NONE);
    record.open("positions", '[');
    for (const Column &column : columns) {
        record.addInteger(nullptr, column.position);
        all.push_back(countColumn(allocation, frequencies, column));
    }
    record.close(']');
    auto addRow = [&](const char *name, auto pick) {
        record.open(name, '[');
        for (const ColumnCounts &counts : all)
            record.addReal(nullptr, pick(counts), 8);
        record.close(']');
    };
    record.open("counted", '{');
    addRow("liverange_size", [](const ColumnCounts &counts) { return counts.span; });
    addRow("use_def_density", [](const ColumnCounts &counts) { return counts.weight; });
    addRow("hottest_bb_freq_by_max", [](const ColumnCounts &counts) { return counts.hottest; });
    for (int sum = 0; sum < Sums; sum++)
        addRow(sumNames[sum], [&](const ColumnCounts &counts) { return counts.once[sum]; });
    record.close('}');
    record.open("defined", '{');
    for (int sum = 0; sum < Sums; sum++)
        addRow(sumNames[sum], [&](const ColumnCounts &counts) { return counts.byUnit[sum]; });
    record.close('}');
    record.sendLater();
}

void recountRange(const LiveInterval &range)
{
    int64_t size = 0;
    for (const LiveRange::Segment &segment : range)
        size += segment.start.distance(segment.end);
    Record record(PLUGIN_KIND_RECOUNT, PLUGIN_FIELD_NONE);
    record.open("counted", '{');
    record.addInteger("li_size", size);
    record.addReal("weight", range.weight(), 9);
    record.close('}');
    record.sendLater();
}
} // namespace mlgodb
