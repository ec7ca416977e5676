// Usage: java Records.java COUNT. Makes short-lived records for the collector.
public class Records {
    public static void main(String[] arguments) {
        long digits = 0;
        for (long i = Long.parseLong(arguments[0]); i > 0; i--) {
            digits += String.format("%d", i).length();
        }
        System.out.println(digits);
    }
}
