// Samples rpg-dice-roller for against_rollers.py. The argument is the directory where npm installed it.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const { DiceRoll } = createRequire(join(process.argv[2], "index.js"))("@dice-roller/rpg-dice-roller");

function sampleTotals(text, sampleSize) {
  try {
    const roll = new DiceRoll(text);
    const totals = Array.from({ length: sampleSize }, () => {
      roll.roll();
      return roll.total;
    });
    return totals.every(Number.isFinite) ? totals : null;
  } catch {
    return null;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(sampleTotals(...JSON.parse(line))));
}
