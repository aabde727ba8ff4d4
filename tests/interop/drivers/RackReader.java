import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * RackReader BOOTSTRAP TOPIC RACK COUNT: prints "read OFFSET" for so many records of partition 0,
 * and then "node-ID BYTES" for what each broker has sent it.
 */
public final class RackReader {
  public static void main(String[] arguments) {
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", arguments[0],
        "client.rack", arguments[2],
        "auto.offset.reset", "earliest");
    var text = new StringDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, text, text)) {
      consumer.assign(List.of(new TopicPartition(arguments[1], 0)));
      for (int left = Integer.parseInt(arguments[3]); left > 0; ) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println("read " + record.offset());
          left--;
        }
      }
      consumer.metrics().forEach((name, metric) -> {
        var node = name.tags().get("node-id");
        if (node != null && name.name().equals("incoming-byte-total")) {
          System.out.printf("%s %.0f%n", node, metric.metricValue());
        }
      });
    }
  }
}
