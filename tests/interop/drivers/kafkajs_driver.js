// Drives kafkajs. stock_clients.py has the contract.

const fs = require("node:fs");
const { CompressionCodecs, CompressionTypes, Kafka, Partitioners } = require("kafkajs");

CompressionCodecs[CompressionTypes.Snappy] = require("kafkajs-snappy");
const codecs = {
  none: CompressionTypes.None,
  gzip: CompressionTypes.GZIP,
  snappy: CompressionTypes.Snappy,
};

async function produce(kafka, topic, codec) {
  // kafkajs reports one offset for each batch, so the partitioner notes what goes into which.
  const keys = new Map();
  const choose = Partitioners.DefaultPartitioner();
  const createPartitioner = () => (choice) => {
    const partition = choose(choice);
    keys.set(partition, (keys.get(partition) ?? new Set()).add(choice.message.key));
    return partition;
  };
  const messages = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => {
    const [key, note, value] = line.split(" ");
    return { key, value, headers: { note } };
  });
  const producer = kafka.producer({ idempotent: true, createPartitioner });
  await producer.connect();
  const batches = await producer.send({ topic, messages, compression: codecs[codec] });
  for (const { partition, baseOffset } of batches) {
    let offset = BigInt(baseOffset);
    for (const key of keys.get(partition)) console.log(`record ${partition} ${offset++} ${key}`);
  }
  await producer.disconnect();
}

async function consume(kafka, topic, groupId) {
  const consumer = kafka.consumer({ groupId, heartbeatInterval: 200, maxWaitTimeInMs: 200 });
  process.once("SIGTERM", () => consumer.disconnect());
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    console.log("assigned", ...(payload.memberAssignment[topic] ?? []));
  });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    eachBatch: async ({ batch }) => {
      const { partition, messages } = batch;
      const next = String(BigInt(batch.lastOffset()) + 1n);
      await consumer.commitOffsets([{ topic, partition, offset: next }]);
      for (const { offset, key, headers, value } of messages) {
        console.log(`record ${partition} ${offset} ${key} ${headers.note} ${value}`);
      }
    },
  });
}

const [verb, bootstrap, ...rest] = process.argv.slice(2);
const logCreator = () => ({ log }) => console.error(JSON.stringify(log));
({ produce, consume })[verb](new Kafka({ brokers: bootstrap.split(","), logCreator }), ...rest);
