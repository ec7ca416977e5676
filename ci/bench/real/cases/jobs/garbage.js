// Usage: garbage.js ok|leak COUNT. Makes records for the collector. With leak, it keeps them.
const [mode, count] = process.argv.slice(2);
const kept = [];

for (let i = 0; i < Number(count); i++) {
    const record = {i, values: new Array(100).fill(i), name: "x" + i};
    JSON.parse(JSON.stringify(record));
    if (mode === "leak") kept.push(record);
}
