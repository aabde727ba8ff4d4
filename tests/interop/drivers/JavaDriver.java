import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import sun.misc.Signal;

/** Drives Apache Kafka's Java client. stock_clients.py has the contract. */
public final class JavaDriver {
  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "produce" -> produce(arguments[1], arguments[2], arguments[3]);
      case "consume" -> consume(arguments[1], arguments[2], arguments[3]);
      default -> transact(
          arguments[1], arguments[2], arguments[3], arguments[4], arguments[5], arguments[6]);
    }
  }

  private static Stream<String[]> input() {
    var reader = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    return reader.lines().map(line -> line.split(" "));
  }

  private static void produce(String bootstrap, String topic, String codec) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", bootstrap, "compression.type", codec);
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(settings, text, text)) {
      input().forEach(fields -> {
        var record = new ProducerRecord<>(topic, fields[0], fields[2]);
        record.headers().add("note", fields[1].getBytes(UTF_8));
        producer.send(record, (place, error) -> {
          if (error != null) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
          }
          System.out.printf("record %d %d %s%n", place.partition(), place.offset(), record.key());
        });
      });
    }
  }

  private static KafkaConsumer<String, String> member(String bootstrap, String group, int atOnce) {
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", bootstrap,
        "group.id", group,
        "auto.offset.reset", "earliest",
        "enable.auto.commit", false,
        "max.poll.records", atOnce,
        "heartbeat.interval.ms", 200);
    var text = new StringDeserializer();
    return new KafkaConsumer<>(settings, text, text);
  }

  private static void consume(String bootstrap, String topic, String group) {
    var stop = new AtomicBoolean();
    Signal.handle(new Signal("TERM"), signal -> stop.set(true));
    try (var consumer = member(bootstrap, group, 500)) {
      consumer.subscribe(List.of(topic), new Announcer());
      while (!stop.get()) {
        var records = consumer.poll(Duration.ofMillis(100));
        if (!records.isEmpty()) consumer.commitSync();
        for (var record : records) {
          var note = new String(record.headers().lastHeader("note").value(), UTF_8);
          System.out.printf("record %d %d %s %s %s%n",
              record.partition(), record.offset(), record.key(), note, record.value());
        }
      }
    }
  }

  private static void transact(
      String bootstrap, String source, String group, String sink, String name, String timeoutMs) {
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", bootstrap,
        "transactional.id", name,
        "transaction.timeout.ms", timeoutMs);
    var text = new StringSerializer();
    try (var consumer = member(bootstrap, group, 1);
        var producer = new KafkaProducer<>(settings, text, text)) {
      consumer.subscribe(List.of(source));
      producer.initTransactions();
      System.out.println("ok");
      input().forEach(words -> {
        try {
          switch (words[0]) {
            case "begin" -> producer.beginTransaction();
            case "commit" -> producer.commitTransaction();
            case "abort" -> producer.abortTransaction();
            case "take" -> producer.sendOffsetsToTransaction(
                consumer.poll(Duration.ofMinutes(1)).nextOffsets(), consumer.groupMetadata());
            default -> producer.send(
                new ProducerRecord<>(sink, Integer.valueOf(words[1]), null, words[2])).get();
          }
          System.out.println("ok");
        } catch (KafkaException | ExecutionException | InterruptedException failure) {
          Throwable cause = failure;
          while (cause.getCause() != null) cause = cause.getCause();
          System.out.println("error " + cause.getClass().getSimpleName());
        }
      });
    }
  }

  private static final class Announcer implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> owned) {
      var numbers = owned.stream().map(each -> " " + each.partition());
      System.out.println("assigned" + numbers.collect(Collectors.joining()));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {}
  }
}
