import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import sun.misc.Signal;

/** Drives Apache Kafka's Java client. stock_clients.py has the contract. */
public final class JavaDriver {
  public static void main(String[] arguments) {
    if (arguments[0].equals("produce")) {
      produce(arguments[1], arguments[2], arguments[3]);
    } else {
      consume(arguments[1], arguments[2], arguments[3]);
    }
  }

  private static void produce(String bootstrap, String topic, String codec) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", bootstrap, "compression.type", codec);
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(settings, text, text)) {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> {
        var fields = line.split(" ");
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

  private static void consume(String bootstrap, String topic, String group) {
    var stop = new AtomicBoolean();
    Signal.handle(new Signal("TERM"), signal -> stop.set(true));
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", bootstrap,
        "group.id", group,
        "auto.offset.reset", "earliest",
        "enable.auto.commit", false,
        "heartbeat.interval.ms", 200);
    var text = new StringDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, text, text)) {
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
