package kettle;

import java.lang.reflect.*;
import java.util.*;
import pykitchen.Channel;

/**
 * Carries out a script's calls of Java. `javascript/runtime/jvm.js` is the other side.
 *
 * <p>A message is its kind, what its sender has let go of, and its parts. Either side may ask while the other waits.
 */
public final class ScriptCalls implements Runnable {

    /** An error of the script, not an exception of the Java that it calls. */
    static final class Misuse extends RuntimeException {

        Misuse(String message) { super(message); }
    }

    private final Wire wire;
    private final ScriptValues values = new ScriptValues(this);
    private Thread thread;

    public ScriptCalls(Channel channel) { this.wire = new Wire(channel); }

    public void run() {
        thread = Thread.currentThread();
        wire.adopt();
        serve(Wire.nextLine(wire.receive()));
    }

    /** Asks the script, and serves it until it answers. */
    List<ScriptValue> callBack(Object... question) {
        if (Thread.currentThread() != thread) throw new Misuse(
            "Another thread cannot use a script's function or object"
        );
        String[] answer = serve(exchange("callback", question));
        if (answer[0].equals("throw")) throw new Misuse(answer[2]);
        return values.decoded(answer, 2);
    }

    ScriptValues values() { return values; }

    /** Until an answer to a question of ours comes. */
    private String[] serve(String[] message) {
        for (;;) {
            values.release(message[1]);
            if (message[0].equals("return") || message[0].equals("throw")) return message;
            String kind = "value";
            Object[] parts;
            try {
                parts = carryOut(message);
            } catch (Throwable failure) {
                Throwable thrown = failure instanceof InvocationTargetException ? failure.getCause() : failure;
                if (thrown instanceof Channel.Closed) throw (Channel.Closed) thrown;
                kind = thrown instanceof Misuse ? "error" : "thrown";
                parts = new Object[] {
                    thrown instanceof Misuse ? thrown.getMessage() : values.encoded(thrown, Object.class),
                };
            }
            message = exchange(kind, parts);
        }
    }

    private String[] exchange(String kind, Object[] parts) {
        return Wire.nextLine(wire.exchange(Wire.NOTHING, Wire.behind(parts, kind, values.unused())));
    }

    private Object[] carryOut(String[] request) throws ReflectiveOperationException {
        switch (request[0]) {
            case "find": return new Object[] { find(request[2]) };
            case "describe": return Members.of(values.classAt(request[2])).described();
            case "is": return new Object[] { values.classAt(request[3]).isAssignableFrom(values.classAt(request[2])) };
            default:
                List<ScriptValue> given = values.decoded(request, 3);
                return use(request[0], request[2], given.get(0), given.subList(1, given.size()));
        }
    }

    /** The number of the class, or null. */
    private Integer find(String name) {
        try {
            return values.numberOf(Class.forName(name, false, ScriptCalls.class.getClassLoader()));
        } catch (ClassNotFoundException missing) {
            return null;
        } catch (NoClassDefFoundError broken) {
            // where the file system ignores case, a package's name may find a class's file
            if (String.valueOf(broken.getMessage()).contains("wrong name")) return null;
            throw new Misuse("The class " + name + " needs " + broken.getMessage() + ", which is in no jar");
        }
    }

    private Object[] use(String action, String name, ScriptValue owner, List<ScriptValue> given)
        throws ReflectiveOperationException {
        boolean isStatic = owner.kind == ScriptValue.Kind.CLASS;
        Class<?> type = isStatic ? (Class<?>) owner.value : owner.value.getClass();
        Members members = Members.of(type);
        switch (action) {
            case "new":
                if (type.isInterface() && given.size() == 1) return result(given.get(0).as(type), Object.class);
                if (Modifier.isAbstract(type.getModifiers())) throw new Misuse(
                    "A script cannot extend " + type.getName()
                );
                return invoked(
                    Overloads.chosen(type.getName(), Arrays.asList(type.getConstructors()), given),
                    null,
                    given
                );
            case "call":
                return invoked(
                    Overloads.chosen(type.getName() + "." + name, members.methods(name, isStatic), given),
                    owner.value,
                    given
                );
            case "get": return result(members.field(name).get(owner.value), members.field(name).getType());
            case "set":
                members.field(name).set(owner.value, given.get(0).as(members.field(name).getType()));
                return result(null, void.class);
            case "length": return result(Array.getLength(owner.value), int.class);
            case "get item": return result(Array.get(owner.value, Integer.parseInt(name)), type.getComponentType());
            default:
                Array.set(owner.value, Integer.parseInt(name), given.get(0).as(type.getComponentType()));
                return result(null, void.class);
        }
    }

    /** The result is followed, for each argument, by its bytes if the call has changed them. */
    private Object[] invoked(Executable chosen, Object owner, List<ScriptValue> given)
        throws ReflectiveOperationException {
        Object[] arguments = Overloads.arguments(chosen, given);
        Object[] changes = given.stream().map(ScriptValue::copyOfBytes).toArray();
        String result =
            chosen instanceof Method
                ? values.encoded(((Method) chosen).invoke(owner, arguments), ((Method) chosen).getReturnType())
                : values.encoded(((Constructor<?>) chosen).newInstance(arguments), Object.class);
        for (int at = 0; at < changes.length; at++) {
            byte[] now = changes[at] == null ? null : (byte[]) given.get(at).value;
            changes[at] = Arrays.equals(now, (byte[]) changes[at]) ? null : Wire.hex(now, 0, now.length);
        }
        return Wire.behind(changes, result);
    }

    private Object[] result(Object value, Class<?> declared) {
        return new Object[] { values.encoded(value, declared) };
    }
}
